import type { CallOptions } from "@connectrpc/connect";
import type { GetGroupResponse, Group } from "@quorate/api/v1/groups";
import type { VNode } from "preact";
import { useSession } from "../session.ts";
import { Panel, useLive } from "../shared/live.tsx";
import { count } from "../shared/text.tsx";
import { type Lane, lanesOf, pathOf } from "./lanes.ts";

const pageSize = 1000;
const kinds = { owned: "owned", leaving: "to be given up", arriving: "on the way" } as const;

/** Partitions from left to right, and a row for each worker. */
export function GroupView({ name }: { name: string }): VNode {
  const { ownership } = useSession();
  async function load(options: CallOptions): Promise<{ group: Group; lanes: Lane[] }> {
    const read = (from: number): Promise<GetGroupResponse> =>
      ownership.getGroup({ group: name, from, pageSize, withoutCheckpoints: true }, options);
    const first = await read(0);
    const group = first.group as Group;
    const rest = Array.from({ length: Math.ceil(group.partitions / pageSize) - 1 }, (_, at) =>
      read((at + 1) * pageSize),
    );
    const pages = [first, ...(await Promise.all(rest))];
    return {
      group,
      lanes: lanesOf(
        first.workers,
        pages.flatMap(({ partitions }) => partitions),
      ),
    };
  }
  return (
    <section>
      <header class="heading">
        <h2>
          <bdi>{name}</bdi>
        </h2>
        <a href="#groups">All groups</a>
      </header>
      <Panel label="The group" live={useLive(name, load)}>
        {({ group, lanes }) => (
          <div class="panel stack tight">
            <p class="legend">
              <span>
                {count(group.partitions, "partition")}, from left to right, over {count(group.workers, "worker")}.
              </span>
              {Object.entries(kinds).map(([kind, words]) => (
                <span key={kind} class="quiet">
                  <i class={`swatch ${kind}`} /> {words}
                </span>
              ))}
            </p>
            <ul class="lanes" aria-label="Workers">
              {lanes.map((lane) => (
                <LaneView key={lane.name} lane={lane} width={group.partitions} />
              ))}
            </ul>
          </div>
        )}
      </Panel>
    </section>
  );
}

function LaneView({ lane, width }: { lane: Lane; width: number }): VNode {
  const { name, draining, owned, leaving, arriving } = lane;
  const moving = [
    name && leaving.length > 0 && `${leaving.length} leaving`,
    arriving.length > 0 && `${arriving.length} arriving`,
  ];
  return (
    <li class={name ? undefined : "unowned"}>
      <span>
        {name ? <bdi>{name}</bdi> : <em>No owner</em>} {draining && <span class="tag">draining</span>}
      </span>
      <svg viewBox={`0 0 ${width} 1`} preserveAspectRatio="none" aria-hidden="true">
        {(["arriving", "owned", "leaving"] as const).map((kind) => (
          <path key={kind} class={kind} d={pathOf(lane[kind])} />
        ))}
      </svg>
      <span class="quiet">
        {[(owned.length + leaving.length).toLocaleString("en"), ...moving].filter(Boolean).join(", ")}
      </span>
    </li>
  );
}
