import { type Event, EventKind, EventKindSchema, WatchResponseSchema } from "@quorate/api/v1/ownership";
import { type Command, InvalidArgumentError } from "commander";
import {
  addClientOptions,
  type ClientOptions,
  outputDrained,
  parseList,
  parseUint64,
  print,
  printJsonLine,
  progress,
  UsageError,
  withClient,
} from "../shared/index.ts";
import { describeHolding } from "./render-leases.ts";
import { showValue } from "./value-output.ts";

interface WatchOptions extends ClientOptions {
  afterRevision?: bigint;
  name?: string;
  kind?: EventKind[];
}

const kindsByWord = new Map<string, EventKind>(
  EventKindSchema.values.slice(1).map(({ localName, number }) => [localName.toLowerCase(), number]),
);
const kindWords = `${[...kindsByWord.keys()].join(", ")}, or all`;

function parseKinds(text: string, previous: EventKind[] = []): EventKind[] {
  const words = parseList(text.toLowerCase().replaceAll("-", "_"));
  const kinds = words.flatMap((word) => (word === "all" ? [...kindsByWord.values()] : [kindsByWord.get(word)]));
  if (kinds.length > 0 && kinds.every((kind) => kind !== undefined)) return [...new Set([...previous, ...kinds])];
  throw new InvalidArgumentError(`Give some of ${kindWords}.`);
}

/** With no `usualKinds`, the cluster sends the changes of keys and of leases' holders. */
export function addWatchCommand(parent: Command, what: string, usualKinds: EventKind[] = []): void {
  addClientOptions(parent.command("watch"))
    .description(`print each change of ${what}, as it commits`)
    .argument("[prefix]", "only names that start with this")
    .option("--name <name>", "only exactly this name")
    .option("--kind <kinds>", `these kinds of change instead, comma-separated: ${kindWords}`, parseKinds)
    .option("--after-revision <revision>", "start after this revision instead of now", parseUint64)
    .action((prefix: string | undefined, options: WatchOptions) => {
      const { name, afterRevision, kind: kinds = usualKinds } = options;
      // The API takes an empty name for none, so a script's unset variable would watch everything.
      if (name === "") throw new UsageError("--name is empty");
      if (name && prefix) throw new UsageError("give a prefix or --name, not both");
      return withClient(options, async ({ ownership }) => {
        let first = true;
        for await (const response of ownership.watch({ prefix, name, kinds, afterRevision })) {
          if (first) progress(`watching after revision ${response.revision}`);
          first = false;
          if (response.events.length === 0) continue;
          if (options.json) printJsonLine(WatchResponseSchema, response);
          else print(...response.events.map(describeEvent));
          await outputDrained();
        }
      });
    });
}

function describeEvent(event: Event): string {
  return [event.revision, EventKind[event.kind]?.toLowerCase(), ...describeSubject(event)].join("  ");
}

function describeSubject({ ownership, lease, record }: Event): string[] {
  if (ownership) return [ownership.key, ownership.home, `epoch ${ownership.epoch}`];
  if (lease) return [lease.name, ...describeHolding(lease)];
  if (!record) return [];
  const { name, version, value } = record;
  return [name, `version ${version}`, ...(value.length > 0 ? [`value ${showValue(value)}`] : [])];
}
