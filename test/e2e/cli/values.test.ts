import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it, onTestFinished } from "vitest";
import { eventually, sharedCluster } from "../harness/vitest.ts";
import { piped } from "./piped.ts";
import { untilOutput } from "./support.ts";

const cluster = sharedCluster({ nodes: 1, audit: false });
const cli = (line: string, ...more: string[]) => cluster().cli(...line.split(" "), ...more);
const json = (line: string) => cluster().json(...line.split(" "));
const ttl = { seconds: 60n };
const everyByte = Buffer.from(Array.from({ length: 256 }, (_, byte) => byte));

function streaming(line: string, ...more: string[]) {
  const command = cli(line, ...more);
  onTestFinished(() => void command.child.kill());
  return command;
}

describe("records", () => {
  it("keeps bytes from standard input or a file, and shows them as text unless asked for them raw", async () => {
    const file = join(cluster().dir, "value");
    writeFileSync(file, "a\u001b[2J\n");
    await Promise.all([
      piped(cluster(), everyByte, "record", "put", "bytes/all", "-"),
      cli("record put bytes/text --value-file", file),
    ]);
    const [raw, list] = await Promise.all([
      piped(cluster(), "", "record", "get", "bytes/all", "--raw"),
      cli("record list bytes/"),
    ]);
    expect(raw.stdout).toEqual(everyByte);
    expect(list.stdout).toMatch(/all +\d+ +0x000102\w+\.\.\. \(256 bytes\)\nbytes\/text +\d+ +a\\u001b\[2J\\u000a\n$/);
  });

  it("writes only at the version and under the epoch that it is given", async () => {
    const { lease } = await cluster().client.ownership.acquireLease({ name: "fence", holder: "a", ttl });
    const { record } = (await json(`record put fenced 1 --if-version 0 --lease fence --epoch ${lease.epoch}`)).json;
    expect(
      await Promise.all([
        json("record put fenced 2 --if-version 0"),
        json("record delete fenced --lease fence --epoch 999"),
      ]),
    ).toMatchObject([
      { status: 1, json: { reason: "CONDITION_FAILED" } },
      { status: 1, json: { reason: "STALE_EPOCH", condition: 0 } },
    ]);
    expect((await cli(`record delete fenced --if-version ${record.version}`)).status).toBe(0);
  });

  it("sends nothing with half a fence, no value, or a value without end", async () => {
    const lines = ["record put a b --lease job", "record put a", "record put a --value-file /dev/zero"];
    expect(await Promise.all(lines.map((line) => cli(line)))).toMatchObject([
      { status: 2, stderr: expect.stringContaining("--epoch together with") },
      { status: 2, stderr: expect.stringContaining("give a value") },
      { status: 1, stderr: expect.stringContaining("limit of 16 KiB") },
    ]);
  });

  it("watches one name, for the kinds of change that are asked for", async () => {
    const watches = [streaming("record watch --name w"), streaming("lease watch w --kind value-set,record_deleted")];
    await eventually(() => watches.every(({ output }) => output.stderr.includes("watching")));
    const { ownership } = cluster().client;
    for (const name of ["w2", "w"]) await ownership.putRecord({ name, value: Buffer.from("x") });
    const { lease } = await ownership.acquireLease({ name: "w", holder: "a", ttl });
    await ownership.setLeaseValue({ name: "w", epoch: lease.epoch, value: Buffer.from("y") });
    await ownership.deleteRecord({ name: "w" });
    const outputs = await Promise.all(watches.map((watch) => untilOutput(watch, "record_deleted")));
    expect(outputs.map((output) => output.replace(/\d+/g, "N"))).toEqual([
      "N  record_put  w  version N  value x\nN  record_deleted  w  version N\n",
      "N  value_set  w  a  epoch N  value y\nN  record_deleted  w  version N\n",
    ]);
  });
});

it("applies a transaction once under its file's key, and names the operation that is refused", async () => {
  const put = (text: string) => ({ putRecord: { name: "t", text } });
  const acquire = { acquire: { name: "t", holder: "a", ttl: "60s" } };
  const transact = (request: object, ...flags: string[]) =>
    piped(cluster(), JSON.stringify(request), "transact", "-", ...flags);
  const request = {
    conditions: [{ record: "t", epoch: 0 }],
    operations: [put("one"), acquire],
    idempotencyKey: "once",
  };
  const first = await transact(request);
  expect(String(first.stdout)).toMatch(/\nputRecord +t +\d+ +-\nacquire +t +\d+ +a\n$/);
  const [again, refused] = await Promise.all([
    transact(request),
    transact({ operations: [put("two"), acquire] }, "--json"),
  ]);
  expect(again).toEqual(first);
  expect(JSON.parse(String(refused.stdout))).toMatchObject({ reason: "LEASE_HELD", operation: 1 });
  expect(String(Buffer.from((await cluster().client.ownership.getRecord({ name: "t" })).record.value))).toBe("one");
});

describe("leases", () => {
  const idle = ["--", "sh", "-c", "echo started; exec sleep 60"];

  it("shows an observer each holder and value", async () => {
    const observers = [streaming("lease observe leader"), streaming("lease observe leader --raw")];
    await Promise.all(observers.map((each) => untilOutput(each, "\n")));
    const { epoch } = (await json("lease acquire leader --holder a --ttl 1m --value here")).json.lease;
    await cli(`lease set leader ${epoch} there`);
    await cluster().client.ownership.releaseLease({ name: "leader", epoch: BigInt(epoch) });
    await eventually(() =>
      expect(observers.map(({ output }) => output.stdout)).toEqual([
        `free\nheld  a  epoch ${epoch}  value here\nheld  a  epoch ${epoch}  value there\nfree\n`,
        "\nhere\nthere\n\n",
      ]),
    );
  });

  it("runs no more commands than the limit, and shows the permits and who waits", async () => {
    const { ownership } = cluster().client;
    await untilOutput(streaming("lease run pool --limit 2 --holder a --value first", ...idle), "started");
    const { epoch } = (await json("lease acquire pool --limit 2 --holder b --ttl 1m")).json.lease;
    const third = streaming("lease run pool --limit 2 --holder c", ...idle);
    await eventually(async () => (await ownership.getLease({ name: "pool" })).lease.waiters.length === 1);
    expect((await cli("lease get pool")).stdout).toMatch(
      /REMAINING +LIMIT\npool +a .* 2\npool +b .* 2\n\npermits +2 of 2 held\nvalue at epoch \d+ +first\nwaiter 1 +c\n$/,
    );
    expect((await cli("lease list pool")).stderr).toContain("a semaphore's row is its oldest permit");
    expect(third.output.stdout).toBe("");
    await ownership.releaseLease({ name: "pool", epoch: BigInt(epoch) });
    await untilOutput(third, "started");
  });

  it("revokes only for real and at the expected version, which stops `lease run`", async () => {
    const holder = streaming("lease run job --ttl 3s", ...idle);
    await untilOutput(holder, "started");
    expect(
      await Promise.all([cli("lease revoke job --now --dry-run"), cli("lease revoke job --expect-version 99")]),
    ).toMatchObject([
      { status: 0, stdout: expect.stringMatching(/^Dry run: .*\nwarning: .*beside the next/) },
      { status: 1, stderr: expect.stringContaining("STALE_ROSTER") },
    ]);
    expect((await cluster().client.ownership.getLease({ name: "job" })).lease.revoked).toBe(false);
    expect((await cli("lease revoke job")).stdout).toMatch(/^Committed: .*\n {2}trace /);
    expect(await holder).toMatchObject({ status: 4, stderr: expect.stringContaining("LEASE_LOST") });
  });
});
