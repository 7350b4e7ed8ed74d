import { must } from "../checks/violation.ts";

/** Each list has the assignee of every partition, or "" for none. */
export function checkAssignment(before: readonly string[], after: readonly string[], workers: readonly string[]): void {
  const about = () => `[${before}] became [${after}] among [${workers}]`;
  const counts = (assignees: readonly string[]) =>
    workers.map((name) => assignees.filter((assignee) => assignee === name).length);
  const complete = after.every((name) => (workers.length > 0 ? workers.includes(name) : name === ""));
  must(complete, "every partition is meant for a worker that can take it", about);
  if (workers.length === 0) return;
  must(Math.max(...counts(after)) - Math.min(...counts(after)) <= 1, "an assignment is even", about);

  // Everyone can keep the smaller share, and as many as the remainder can keep one more.
  const share = Math.floor(after.length / workers.length);
  const had = counts(before);
  const canStay =
    had.reduce((sum, count) => sum + Math.min(count, share), 0) +
    Math.min(after.length % workers.length, had.filter((count) => count > share).length);
  const stayed = after.filter((name, at) => name === before[at]).length;
  must(stayed === canStay, "an assignment moves the fewest partitions", about);
}
