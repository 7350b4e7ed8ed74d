import type { Payload } from "@quorate/api/storage/v1/log";
import { type Entry, isJoint, type Raft } from "@quorate/raft";
import type { Attributes, Span, World } from "@quorate/runtime/ports";
import { payloadOf } from "@quorate/state";

/** A newcomer replays the whole history, which should not reopen the traces of old commands. */
const maxAgeMs = 10 * 60_000;

/** The spans of an entry's way through one node. Their parent travels inside the entry. */
export class EntryTracing {
  readonly #world: World;
  readonly #member: string;
  readonly #replayThrough: number;
  readonly #committing = new Map<number, Span>();

  constructor(world: World, member: string, replayThrough: number) {
    this.#world = world;
    this.#member = member;
    this.#replayThrough = replayThrough;
  }

  /** Call the function returned once the entries are durable. */
  writing(entries: readonly Entry[], raft: Raft): () => void {
    const { tracer } = this.#world;
    const spans: Span[] = [];
    for (const entry of entries) {
      const parent = this.#parentOf(payloadOf(entry));
      if (!parent) continue;
      const attributes = { ...this.#attributes(entry), "raft.role": raft.leading ? "leader" : "follower" };
      const append = tracer.child("raft.append", parent, attributes);
      spans.push(tracer.child("disk.write", append.traceparent, attributes), append);
      if (raft.leading && entry.index > raft.commitIndex) {
        this.#committing.set(entry.index, tracer.child(commitName(entry, raft), parent, attributes));
      }
    }
    return () => {
      for (const span of spans) span.end();
    };
  }

  applying(entry: Entry, payload: Payload): Span | undefined {
    this.#committing.get(entry.index)?.end();
    this.#committing.delete(entry.index);
    const parent = entry.index > this.#replayThrough && this.#parentOf(payload);
    return parent ? this.#world.tracer.child("state.apply", parent, this.#attributes(entry)) : undefined;
  }

  turned(leading: boolean): void {
    if (leading || this.#committing.size === 0) return;
    for (const span of this.#committing.values()) span.end("leadership lost");
    this.#committing.clear();
  }

  #parentOf({ traceparent, kind }: Payload): string {
    const old = kind.case === "change" && this.#world.clock.wall() - Number(kind.value.timeMs) > maxAgeMs;
    return old ? "" : traceparent;
  }

  #attributes({ term, index }: Entry): Attributes {
    return { "quorate.member": this.#member, "raft.term": term, "raft.index": index };
  }
}

function commitName({ configuration, index }: Entry, raft: Raft): string {
  if (!configuration) return "raft.commit";
  if (isJoint(configuration)) return "raft.commit.joint";
  const before = raft.log.baseAt(index - 1).configuration?.configuration;
  return before && isJoint(before) ? "raft.commit.final" : "raft.commit";
}
