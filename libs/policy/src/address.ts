import { InvalidInput, quote } from "./input.ts";

const hostAndPort = /^(\[[0-9a-f:.]+\]|[a-z0-9_][a-z0-9._-]{0,252}):(\d{1,20})$/i;

/** Keeps the spelling, because a host name is resolved anew at each dial. */
export function parseAddress(text: string): string {
  const address = text.trim();
  const fail = (cause: string): InvalidInput => new InvalidInput(`${quote(text)} is not an address: ${cause}`);
  if (address === "") throw fail("it is empty; write host:port");
  if (address.includes("://")) throw fail("write host:port, with no URL scheme");
  if (!/:\d+$/.test(address)) throw fail("the port is missing; write host:port");
  const [, host = "", port = ""] = hostAndPort.exec(address) ?? [];
  if (!URL.canParse(`http://${host}`)) throw fail("write host:port, with an IPv6 host in brackets");
  if (Number(port) < 1 || Number(port) > 65_535) throw fail("the port must be from 1 to 65535");
  if (["0.0.0.0", "[::]"].includes(canonicalHost(host))) throw fail("peers cannot dial a wildcard host");
  return address;
}

/** Empty means no control endpoint. */
export function parseEndpoint(text: string): string {
  const endpoint = text.trim();
  if (endpoint === "") return endpoint;
  const plain = /^https?:\/\/[^\s\p{C}@?#]{1,500}$/iu.test(endpoint);
  if (plain && URL.canParse(endpoint)) return endpoint;
  throw new InvalidInput("a control endpoint is an http:// or https:// URL with no credentials, query or fragment");
}

export function sameAddress(a: string, b: string): boolean {
  return a !== "" && b !== "" && (a === b || canonicalAddress(a) === canonicalAddress(b));
}

export function sameEndpoint(a: string, b: string): boolean {
  return a !== "" && b !== "" && canonicalEndpoint(a) === canonicalEndpoint(b);
}

function canonicalAddress(address: string): string {
  const colon = address.lastIndexOf(":");
  return `${canonicalHost(address.slice(0, colon))}:${Number(address.slice(colon + 1))}`;
}

function canonicalEndpoint(endpoint: string): string {
  const { protocol, hostname, port, pathname } = new URL(endpoint);
  return `${protocol}//${canonicalHost(hostname)}:${port}${pathname.replace(/\/+$/, "")}`;
}

function canonicalHost(spelling: string): string {
  const host = new URL(`http://${spelling}`).hostname.replace(/\.$/, "");
  if (host === "localhost" || host === "[::1]") return "127.0.0.1";
  const [, high, low] = /^\[::ffff:(\w+):(\w+)\]$/.exec(host) ?? [];
  return high && low ? new URL(`http://0x${high}${low.padStart(4, "0")}`).hostname : host;
}
