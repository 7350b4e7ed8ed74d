import { once } from "node:events";
import { onTestFinished } from "vitest";
import { eventually } from "../harness/vitest.ts";

export const text = (bytes) => bytes && Buffer.from(bytes).toString();
export const bytes = (value) => new TextEncoder().encode(value);
export const aborted = (signal) => signal.aborted || once(signal, "abort");
export const refusalOf = (call) => call.then(() => undefined).catch((error) => error);

/** Runs a worker until `stop` or the end of the test. `held` has the partitions whose handlers run. */
export function startWorker(client, group, options, work = ({ signal }) => aborted(signal)) {
  const stopping = new AbortController();
  const [held, errors] = [new Map(), []];
  const onError = (error, failure) => errors.push({ error, ...failure });
  const outcome = client
    .group(group, { ttl: 60_000, signal: stopping.signal, onError, ...options })
    .run(async (given) => {
      held.set(given.partition, given);
      try {
        await work(given);
      } finally {
        held.delete(given.partition);
      }
    })
    .then(
      () => "left",
      (error) => error,
    );
  onTestFinished(() => stopping.abort());
  return {
    held,
    errors,
    outcome,
    holds: (count) => eventually(() => held.size === count, { what: `${count} partitions` }),
    stop() {
      stopping.abort();
      return outcome;
    },
  };
}

/** Everything that a stream has given so far. */
export function collect(open) {
  const stopping = new AbortController();
  const seen = [];
  onTestFinished(() => stopping.abort());
  const ended = (async () => {
    for await (const each of open({ signal: stopping.signal })) seen.push(each);
  })().catch((error) => error);
  return { seen, ended, has: (count) => eventually(() => seen.length >= count, { what: `${count} messages` }) };
}
