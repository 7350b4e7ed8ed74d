import { expect, test } from "vitest";
import { sameEndpoint } from "./address.ts";
import { parseAddress, parseEndpoint, sameAddress } from "./index.ts";

test.each(["Node-1.Example:7001", "10.0.0.1:1", "[fe80::1]:65535", "compose_service:7000"])(
  "%s is kept as it was spelt",
  (address) => expect(parseAddress(` ${address}\r\n`)).toBe(address),
);

test.each([
  ["", "it is empty"],
  ["http://a:1", "no URL scheme"],
  ["a", "the port is missing"],
  ["a:1/path", "the port is missing"],
  ["a:0", "from 1 to 65535"],
  ["a:65536", "from 1 to 65535"],
  ["a:700001", "from 1 to 65535"],
  ["::1:7000", "in brackets"],
  [":7000", "write host:port"],
  ["user@a:1", "write host:port"],
  ["a\nb:1", '"a\\nb:1"'],
  ["999.1.1.1:1", "write host:port"],
  ["0.0.0.0:1", "wildcard"],
  ["0:1", "wildcard"],
  ["[::]:1", "wildcard"],
])("%j is not an address: %s", (text, cause) => {
  expect(() => parseAddress(text)).toThrow(cause);
});

test.each([
  ["127.0.0.1:7001", "LOCALHOST:7001", true],
  ["127.0.0.1:7001", "[0:0:0:0:0:0:0:1]:7001", true],
  ["127.0.0.1:7001", "127.1:07001", true],
  ["10.0.0.5:1", "[::ffff:10.0.0.5]:1", true],
  ["[2001:db8::1]:1", "[2001:DB8:0::0001]:1", true],
  ["node.example:1", "Node.Example.:1", true],
  ["127.0.0.1:1", "127.0.0.2:1", false],
  ["a:1", "a:2", false],
  ["", "", false],
])("%j and %j are the same address: %s", (a, b, same) => {
  expect([sameAddress(a, b), sameAddress(b, a)]).toEqual([same, same]);
});

test.each([
  ["http://localhost/", "HTTP://127.0.0.1:80", true],
  ["https://a/x", "https://a/y", false],
  ["https://a", "http://a", false],
  ["", "", false],
])("%j and %j are the same control endpoint: %s", (a, b, same) => {
  expect(sameEndpoint(a, b)).toBe(same);
});

test.each(["a:7400", "javascript:alert(1)", "https://me:secret@a", "https://a?secret", "http://a b", "http://a:99999"])(
  "%s is not a control endpoint, and is not repeated in the message",
  (text) => expect(() => parseEndpoint(text)).toThrow(/^a control endpoint is .* query or fragment$/),
);
