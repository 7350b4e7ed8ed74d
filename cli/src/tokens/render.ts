export function describeExpiry(expires: string | undefined): string {
  if (expires === undefined) return "never";
  return Date.parse(expires) > Date.now() ? expires : `${expires} (expired)`;
}
