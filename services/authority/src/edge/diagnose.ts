import { Code, ConnectError, createClient } from "@connectrpc/connect";
import { MachineService } from "@quorate/api/internal/v1/machine";
import { Reason, type Refusal } from "@quorate/api/v1/errors";
import type { Finding } from "@quorate/api/v1/findings";
import type { GetStatusResponse } from "@quorate/api/v1/membership";
import { examineClock, examineStatus } from "@quorate/policy";
import { dial, type Role, type Runtime } from "@quorate/runtime";
import { about, finding } from "@quorate/state/findings";
import type { Refusable } from "../logic/authority.ts";

export interface DiagnosisParts extends Pick<Runtime, "clock" | "credentials" | "vitals"> {
  readonly seeds: readonly string[];
  readonly sink: string | undefined;
}

interface Inspection {
  readonly subject: string;
  readonly findings: Finding[];
  /** Why it gave no answer. */
  readonly cause?: string;
}

const patienceMs = 2000;

/** Judges the status, and asks each service for what only it can see. */
export async function diagnose(parts: DiagnosisParts, read: Refusable<GetStatusResponse>): Promise<Finding[]> {
  const own = about("authority", await parts.vitals.findings());
  const { value: status, refusal } = read;
  if (status?.authority?.staticRoster) return own;
  const nodes =
    status?.members.filter(({ address }) => address) ?? parts.seeds.map((seed) => ({ name: seed, address: seed }));
  const inspections = await Promise.all([
    ...nodes.map(({ name, address }) => inspect(parts, name, address, "node")),
    ...(parts.sink === undefined ? [] : [inspect(parts, "audit sink", parts.sink, "audit")]),
  ]);
  const causes = new Map(inspections.flatMap(({ subject, cause }) => (cause ? [[subject, cause]] : [])));
  const whole = status ? examineStatus(status, causes) : withoutCluster(refusal, causes);
  const findings = [...whole, ...own, ...inspections.flatMap((inspection) => inspection.findings)];
  return findings.sort((a, b) => Number(b.urgent) - Number(a.urgent));
}

function withoutCluster({ reason, message }: Refusal, causes: ReadonlyMap<string, string>): Finding[] {
  const wait = "quorate status --wait-healthy";
  const [, advised = wait] = reason === Reason.NO_LEADER ? [] : (/`(quorate [^`]+)`/.exec(message) ?? []);
  const silent = [...causes].flatMap(([subject, cause]) => about(subject, [finding("seeds", cause, wait, true)]));
  return [finding("quorum", message, advised, true), ...silent];
}

/** On a connection of its own, since one that is already open says nothing of the certificates as they are now. */
async function inspect(parts: DiagnosisParts, subject: string, address: string, role: Role): Promise<Inspection> {
  const { clock, credentials } = parts;
  const connection = dial(address, role, credentials);
  const startedAt = clock.now();
  try {
    const { wallMs, findings } = await createClient(MachineService, connection.transport).inspect(
      {},
      { timeoutMs: patienceMs },
    );
    const doubtMs = (clock.now() - startedAt) / 2;
    const skew = examineClock(Number(wallMs) - clock.wall() + doubtMs, doubtMs);
    return { subject, findings: about(subject, [...findings, ...skew]) };
  } catch (error) {
    const { code, rawMessage } = ConnectError.from(error);
    return code === Code.Unimplemented ? { subject, findings: [] } : { subject, findings: [], cause: rawMessage };
  } finally {
    connection.close();
  }
}
