import { statSync } from "node:fs";
import { create } from "@bufbuild/protobuf";
import { Code } from "@connectrpc/connect";
import type { Finding } from "@quorate/api/v1/findings";
import { type DiagnoseResponse, DiagnoseResponseSchema } from "@quorate/api/v1/membership";
import type { Client } from "@quorate/client";
import { QuorateError } from "@quorate/client/errors";
import { about, checks, finding, shellWord } from "@quorate/state/findings";
import { type Command, Option } from "commander";
import { count } from "../roster/render-status.ts";
import { addClientOptions, type ClientOptions, exitStatus, print, printJson, withClient } from "../shared/index.ts";
import { parseTimeout } from "../shared/options.ts";

interface Flags extends ClientOptions {
  timeout: number;
}

type Failure = { url: string; response?: undefined; error: QuorateError };
type Opinion = { url: string; response: DiagnoseResponse } | Failure;

export function addDoctorCommand(parent: Command): void {
  addClientOptions(parent.command("doctor"))
    .description("check the cluster as an expert would, and exit 1 if it needs an operator now")
    .addOption(
      new Option("--timeout <duration>", "how long to wait for each authority")
        .argParser(parseTimeout)
        .default(6000, "6s"),
    )
    .action(run);
}

async function run(flags: Flags): Promise<void> {
  const ask = (urls: string[]): Promise<Opinion[]> => Promise.all(urls.map((url) => consult(url, flags)));
  const given = await ask([...new Set(flags.url)]);
  const isGiven = (url: string): boolean => flags.url.some((each) => new URL(each).href === new URL(url).href);
  const published = new Set(given.flatMap(({ response }) => response?.controlEndpoints ?? []));
  const opinions = [...given, ...(await ask([...published].filter((url) => !isGiven(url))))];
  const examined = opinions.some(({ response }) => response);
  const [denial] = opinions.flatMap((each) => (!each.response && isDenial(each.error) ? [each.error] : []));
  // A token that nobody takes is this command's own failure, and says nothing of the cluster.
  if (denial && !examined) throw denial;

  const findings = distinct([
    ...merge(opinions, flags),
    ...compareTokenFiles(opinions),
    ...examineTokenFile(flags.tokenFile),
  ]);
  findings.sort((a, b) => Number(b.urgent) - Number(a.urgent));
  if (findings.some(({ urgent }) => urgent)) process.exitCode = exitStatus.failed;
  if (flags.json)
    printJson(DiagnoseResponseSchema, create(DiagnoseResponseSchema, { findings, controlEndpoints: [...published] }));
  else print(...render(findings, examined));
}

function consult(url: string, flags: Flags): Promise<Opinion> {
  const diagnose = async ({ membership }: Client): Promise<Opinion> => {
    try {
      return { url, response: await membership.diagnose({}, { timeoutMs: flags.timeout }) };
    } catch (error) {
      if (error instanceof QuorateError) return { url, error };
      throw error;
    }
  };
  return withClient({ ...flags, url: [url], discover: false }, diagnose);
}

function isDenial({ code }: QuorateError): boolean {
  return code === Code.Unauthenticated || code === Code.PermissionDenied;
}

/** Each authority reports on the whole cluster, so the first that answers speaks for it, and the others for themselves. */
function merge(opinions: readonly Opinion[], flags: Flags): Finding[] {
  const answered = opinions.filter(({ response }) => response);
  return opinions.flatMap((opinion) => {
    const subject = `authority ${opinion.url}`;
    if (!opinion.response) return about(subject, [examineFailure(opinion, answered.length === 0, flags)]);
    const { findings } = opinion.response;
    const own = about(
      subject,
      findings.filter((each) => each.subject === "authority"),
    );
    const others = findings.filter((each) => each.subject !== "authority");
    if (opinion === answered[0]) return [...others, ...own];
    const seen = (check: string): boolean =>
      answered[0]?.response?.findings.some((each) => each.check === check) ?? false;
    return [
      ...own,
      ...about(
        subject,
        others.filter(({ check, urgent }) => urgent && check === "quorum" && !seen(check)),
      ),
    ];
  });
}

function examineFailure({ url, error }: Failure, noneAnswered: boolean, { caFile }: Flags): Finding {
  if (isDenial(error)) {
    const message = "it refuses a token that another takes: give each the same principals.json";
    return finding("tokens", message, "quorate token list --credentials DIR/authority", true);
  }
  // The diagnosis needs no leader, so it was the check of a token in the cluster that did.
  if (noneAnswered && error.reason === "NO_LEADER")
    return finding("quorum", error.message, "quorate doctor --token-file DIR/admin.token", true);
  if (error.reason === "UPGRADE_NEEDED") return finding("versions", error.message, "quorate status", noneAnswered);
  const trust = caFile ? ` --cacert ${shellWord(caFile)}` : "";
  return finding("members", error.message, `curl -sS${trust} ${shellWord(new URL("/readyz", url).href)}`, noneAnswered);
}

function compareTokenFiles(opinions: readonly Opinion[]): Finding[] {
  const [first, ...rest] = opinions.filter(({ response }) => response);
  const message = `its principals.json differs from that of ${first?.url}, so a revoked token may still pass: copy the right one over`;
  return rest
    .filter(({ response }) => response?.principalsDigest !== first?.response?.principalsDigest)
    .flatMap(({ url }) =>
      about(`authority ${url}`, [finding("tokens", message, "quorate token list --credentials DIR/authority", true)]),
    );
}

function examineTokenFile(path: string | undefined): Finding[] {
  const file = path === undefined || process.platform === "win32" ? undefined : statSync(path);
  if (!path || !file?.isFile() || (file.mode & 0o004) === 0) return [];
  return about(path, [finding("tokens", "any user of this machine can read it", `chmod 600 ${shellWord(path)}`)]);
}

function distinct(findings: Finding[]): Finding[] {
  return [...new Map(findings.map((each) => [`${each.subject} ${each.message}`, each])).values()];
}

function render(findings: readonly Finding[], examined: boolean): string[] {
  const urgent = findings.filter((each) => each.urgent).length;
  const passed = checks.filter((check) => !findings.some((each) => each.check === check));
  // Most checks need a leader's view, so without one their silence means nothing.
  const complete = examined && !findings.some((each) => each.urgent && each.check === "quorum");
  return [
    ...findings.flatMap(({ urgent, check, subject, message, command }) => [
      `${urgent ? "URGENT " : "warning"} [${check}] ${subject && `${subject}: `}${message}`,
      `        next: ${command}`,
      "",
    ]),
    ...(complete ? [`Nothing found in: ${passed.join(", ")}`] : []),
    `${urgent === 0 ? "Nothing needs an operator now" : count(urgent, "urgent finding")}; ${count(findings.length - urgent, "warning")}.`,
  ];
}
