import type { Client } from "@quorate/client";
import { readTextFile } from "@quorate/runtime/files";
import { type Command, InvalidArgumentError, Option } from "commander";
import { CliError, UsageError } from "./errors.ts";
import { parseList } from "./parsers.ts";

/** Where `quorate dev` serves. */
export const defaultUrl = "http://127.0.0.1:7400";

export interface ClientOptions {
  url: string[];
  tokenFile?: string;
  caFile?: string;
  json?: boolean;
  /** False keeps to the URLs that were given. */
  discover?: boolean;
}

export function parseUrls(text: string): string[] {
  const urls = parseList(text);
  if (urls.length === 0 || urls.some((url) => !/^https?:\/\//i.test(url) || !URL.canParse(url))) {
    throw new InvalidArgumentError(`Give one or more URLs, such as ${defaultUrl}.`);
  }
  return urls;
}

/** Add these to the command that has the action, not to its parent. */
export function addClientOptions(command: Command): Command {
  return command
    .addOption(
      new Option("--url <urls>", "the authorities, comma-separated")
        .env("QUORATE_URL")
        .argParser(parseUrls)
        .default([defaultUrl], defaultUrl),
    )
    .addOption(
      new Option("--token-file <file>", "the file that holds the token, instead of QUORATE_TOKEN").env(
        "QUORATE_TOKEN_FILE",
      ),
    )
    .addOption(new Option("--ca-file <file>", "the CA that signed the authority's certificate").env("QUORATE_CA_FILE"))
    .option("--json", "print JSON");
}

function readToken({ tokenFile }: ClientOptions): string {
  const token = (tokenFile ? readTextFile(tokenFile) : process.env.QUORATE_TOKEN)?.trim();
  if (token === undefined) throw new UsageError("no token: give --token-file or set QUORATE_TOKEN");
  if (/^[!-~]+$/.test(token)) return token;
  const cause = token === "" ? "is empty" : "must hold one token and nothing else";
  throw new CliError(`${tokenFile ?? "QUORATE_TOKEN"} ${cause}`);
}

export function readCaFile(path: string): string {
  const pem = readTextFile(path);
  if (!pem.includes("-----BEGIN CERTIFICATE-----")) throw new CliError(`the CA file ${path} holds no PEM certificate`);
  return pem;
}

export async function openClient(options: ClientOptions): Promise<Client> {
  const token = readToken(options);
  const ca = options.caFile === undefined ? undefined : readCaFile(options.caFile);
  const { createClient } = await import("@quorate/client");
  return createClient({ urls: options.url, token, ca, discover: options.discover });
}

/** Runs `use` with an SDK client, and closes the client afterwards. */
export async function withClient<T>(options: ClientOptions, use: (client: Client) => Promise<T>): Promise<T> {
  const client = await openClient(options);
  try {
    return await use(client);
  } finally {
    await client.close();
  }
}
