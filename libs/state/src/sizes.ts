const units = ["B", "KiB", "MiB", "GiB", "TiB"];

/** For people, such as `256 MiB` or `1.5 GiB`. Stored refusals hold this wording. */
export function formatBytes(bytes: number | bigint): string {
  let amount = Number(bytes);
  let unit = 0;
  for (; amount >= 1024 && unit < units.length - 1; unit++) amount /= 1024;
  return `${Math.floor(amount * 100) / 100} ${units[unit]}`;
}
