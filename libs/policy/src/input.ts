/** Something that a person typed is wrong. The message is one line that names the cause. */
export class InvalidInput extends Error {
  override readonly name = "InvalidInput";
}

/** Shows what was typed without letting it break the line or flood it. */
export function quote(text: string): string {
  return JSON.stringify(text.length > 80 ? `${text.slice(0, 80)}…` : text);
}

export function parseName(text: string): string {
  const name = text.trim().toLowerCase();
  if (/^[a-z0-9._-]{1,63}$/.test(name)) return name;
  throw new InvalidInput(`${quote(text)} is not a member name: use 1 to 63 of a-z 0-9 . _ -`);
}

/** Empty means no zone. */
export function parseZone(text: string): string {
  const zone = text.trim();
  if (/^\P{C}{0,63}$/u.test(zone)) return zone;
  throw new InvalidInput(`${quote(text)} is not a zone: use at most 63 printable characters`);
}

export function sameZone(a: string, b: string): boolean {
  return a.toLowerCase() === b.toLowerCase();
}
