import { execFileSync } from "node:child_process";
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { Server, ServerCredentials } from "@grpc/grpc-js";
import { loadCredentials, renewCredentials } from "@quorate/runtime";
import { describe, expect, it, onTestFinished } from "vitest";
import { eventually, quorate, sharedCluster } from "../harness/vitest.ts";
import { health } from "../roster/support.ts";
import { scratchDirectory } from "../testing/access.ts";
import { logged } from "../testing/recovery.ts";

describe("a running cluster", () => {
  const shared = sharedCluster({ nodes: 1, audit: false });

  it("says that bootstrap's flags have no effect on it", async () => {
    const { stdout } = await shared().cli("bootstrap", "--target-voters", "3", "--join", "open");
    expect(stdout).toContain("warning: the cluster exists, so this has no effect: target_voters=3. Use");
    expect((await shared().cli("bootstrap", "--join", "open")).stdout).not.toContain("warning");
  });

  it("exports spans over gRPC with the caller's tracestate, and logs when that fails and recovers", async () => {
    const cluster = shared();
    const collector = await cluster.ports.take();
    const env = {
      OTEL_EXPORTER_OTLP_PROTOCOL: "grpc",
      OTEL_EXPORTER_OTLP_ENDPOINT: `http://${collector}`,
      OTEL_BSP_SCHEDULE_DELAY: "50",
    };
    const options = { env, args: ["--log-level", "debug"] };
    const authority = cluster.local.defineAuthority(
      "authority2",
      await cluster.ports.take(),
      [cluster.process("n1").address],
      undefined,
      options,
    );
    await cluster.adopt(authority).start();
    const { membership } = cluster.local.connect([`http://${authority.address}`]);
    const headers = { traceparent: `00-${"4b".repeat(16)}-${"0f".repeat(8)}-01`, tracestate: "vendor=opaque" };
    await membership.getPolicy({}, { headers });
    await logged(authority, /"level":"debug".*"method":"GetPolicy","actor":"admin","code":"ok"/);
    await logged(authority, /ECONNREFUSED.*cannot export spans/);

    let received = "";
    const server = new Server();
    onTestFinished(() => server.forceShutdown());
    const raw = (bytes) => bytes;
    const handle = ({ request }, answer) => {
      received += request.toString("latin1");
      answer(null, Buffer.alloc(0));
    };
    server.register("/opentelemetry.proto.collector.trace.v1.TraceService/Export", handle, raw, raw, "unary");
    await new Promise((resolve) => server.bindAsync(collector, ServerCredentials.createInsecure(), resolve));
    await eventually(async () => {
      await membership.getPolicy({}, { headers });
      expect(received).toMatch(/vendor=opaque.{10,14}authorize/s);
    });
    expect(received).toMatch(/rpc\.system\.name.*quorate\.v1\.MembershipService\/GetPolicy/s);
    await logged(authority, /exporting spans again/);
  });

  it("is not ready once its certificates have expired, although its connections still work", async () => {
    const cluster = shared();
    const [node, metrics] = [cluster.process("n1"), await cluster.ports.take()];
    await node.restart(["--metrics-listen", metrics]);
    await cluster.status();
    const probe = async (path) => {
      const response = await fetch(`http://${metrics}${path}`);
      return `${response.status} ${await response.text()}`;
    };
    expect(await probe("/readyz")).toBe("200 ok\n");
    const sized = (await probe("/metrics")).match(
      /^(quorate_database_bytes|process_cpu_seconds_total|process_resident_memory_bytes) (?!0$)/gm,
    );
    expect(sized).toHaveLength(3);

    await renewCredentials(cluster.local.credentials, { ca: "same", days: 5 / 86_400 });
    await eventually(async () => expect(await probe("/readyz")).toMatch(/^503 its certificate expired at/));
    expect(await probe("/livez")).toBe("200 ok\n");
    expect((await cluster.cli("status")).stdout).toMatch(/warning: a certificate of .* expired at/);
    expect((await cluster.local.run(["health", "--listen", cluster.authority.address])).stderr).toContain(
      "not ready: its certificate expired",
    );
    expect((await cluster.json("doctor")).json.findings).toContainEqual(
      expect.objectContaining({ check: "certificates", urgent: true }),
    );
    await cluster.local.run(["cert", "renew", cluster.local.credentials]);
    await eventually(async () => (await health(cluster, node, "ready")).status === 0);
  });
});

it("refuses credentials with which no connection could be made, and takes a whole chain from another CA", () => {
  const dir = scratchDirectory();
  const pem = (name) => readFileSync(join(dir, name), "utf8");
  function issue(name, issuer, ...extensions) {
    const key = ["-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256", "-nodes", "-keyout", `${name}.key`];
    const signer = issuer ? ["-CA", `${issuer}.crt`, "-CAkey", `${issuer}.key`] : [];
    const added = extensions.flatMap((extension) => ["-addext", extension]);
    execFileSync(
      "openssl",
      ["req", "-x509", ...key, "-out", `${name}.crt`, "-subj", `/CN=${name}`, ...signer, ...added],
      { cwd: dir, stdio: "pipe" },
    );
  }
  issue("root");
  issue("middle", "root");
  const named = "subjectAltName=DNS:node.quorate.internal";
  issue("both", "middle", named, "extendedKeyUsage=serverAuth,clientAuth");
  issue("server", "middle", named, "extendedKeyUsage=serverAuth");
  const load = (chain, trusted) => () => {
    mkdirSync(join(dir, "node"), { recursive: true });
    const joined = (names) => names.map((name) => pem(`${name}.crt`)).join("");
    const files = { "tls.key": pem(`${chain[0]}.key`), "tls.crt": joined(chain), "ca.crt": joined(trusted) };
    for (const [name, text] of Object.entries(files)) writeFileSync(join(dir, "node", name), text);
    return loadCredentials(join(dir, "node")).role;
  };
  expect([load(["both", "middle"], ["root"])(), load(["both"], ["middle", "root"])()]).toEqual(["node", "node"]);
  expect(load(["both"], ["middle"])).toThrow(
    'only to an intermediate CA in ca.crt: add the root certificate above it, "CN=root"',
  );
  expect(load(["both"], ["root"])).toThrow("was not issued by a CA in ca.crt");
  expect(load(["server", "middle"], ["root"])).toThrow("lacks client usage");
});

it("completes commands, flags and their choices in bash", async () => {
  const { stdout } = await quorate(["completion", "bash"]);
  function complete(line) {
    const words = line.split(" ");
    const call = `COMP_WORDS=(quorate ${words.map((word) => `'${word}'`).join(" ")}); COMP_CWORD=${words.length}; _quorate`;
    return execFileSync("bash", ["-c", `${stdout}\n${call}; echo "\${COMPREPLY[@]}"`], { encoding: "utf8" }).trim();
  }
  const lines = [
    "doc",
    "member re",
    "member maintain n1 --fo",
    "policy set --join ",
    "policy set --join open --dr",
    "completion z",
  ];
  expect(lines.map(complete)).toEqual([
    "doctor",
    "remove replace reseat resume",
    "--for",
    "open held off",
    "--dry-run",
    "zsh",
  ]);
});
