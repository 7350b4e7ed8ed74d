import { setMaxListeners } from "node:events";
import { Connection, type Credentials } from "./connection.ts";
import { QuorateError } from "./errors.ts";
import type { ClientEvent } from "./events.ts";
import type { Lineage } from "./lineage.ts";
import { SeenHistory } from "./seen-history.ts";
import type { Tokens } from "./tokens.ts";
import { UnaryQueue } from "./unary-queue.ts";

export interface Authority {
  readonly url: string;
  readonly calls: Connection;
  /** Carries the batch stream, which stays open while the client is idle. */
  readonly batches: Connection;
}

export interface AuthoritiesOptions extends Credentials {
  /** Without it, the client keeps to the URLs that it was given. */
  readonly askForEndpoints?: ((authority: Authority) => Promise<string[]>) | undefined;
  readonly onEvent?: ((event: ClientEvent) => unknown) | undefined;
}

const refreshMs = 30_000;

/** The authorities that a client knows, the one that it uses now, and the history that they have shown. */
export class Authorities {
  /** Until one has answered, a dead URL is more likely a mistake than an outage, and calls fail without waiting. */
  everAnswered = false;
  readonly unary = new UnaryQueue();
  readonly history = new SeenHistory();
  readonly #options: AuthoritiesOptions;
  readonly #given: Authority[];
  #all: Authority[];
  #current: Authority;
  #refreshAt = 0;
  readonly #closing = new AbortController();

  constructor(urls: readonly string[], options: AuthoritiesOptions) {
    this.#options = options;
    this.#given = [...new Set(urls.map(parseUrl))].map((url) => this.#create(url));
    const [first] = this.#given;
    if (!first) throw new QuorateError("INVALID_REQUEST", "no authority URL was given");
    this.#all = this.#given;
    this.#current = first;
    setMaxListeners(0, this.closed);
  }

  get current(): Authority {
    return this.#current;
  }

  get count(): number {
    return this.#all.length;
  }

  get all(): readonly Authority[] {
    return this.#all;
  }

  get closed(): AbortSignal {
    return this.#closing.signal;
  }

  get tokens(): Tokens {
    return this.#options.tokens;
  }

  /** Tells the program's hook, once the code that reports has finished its step. Nothing that it throws gets out. */
  report(event: ClientEvent): void {
    const { onEvent } = this.#options;
    if (!onEvent || this.closed.aborted) return;
    Promise.resolve(event)
      .then(onEvent)
      .catch(() => {});
  }

  /** Many calls that fail together move on by one authority, not by one each. */
  avoid(authority: Authority, error?: QuorateError): void {
    if (authority !== this.#current) return;
    this.prefer(this.#all[(this.#all.indexOf(authority) + 1) % this.#all.length] ?? authority, error);
  }

  prefer(authority: Authority, error?: QuorateError): void {
    const left = this.#current;
    this.#current = authority;
    if (left !== authority) this.report({ kind: "failover", from: left.url, to: authority.url, error });
  }

  /** The error to act on, once an attempt has failed with this one. */
  explain(error: QuorateError, authority: Authority): QuorateError {
    return this.history.explain(error, authority.url, this.#all);
  }

  /** Notes an answer to a request that left when `asked` was the newest. Returns an error if it must be discarded. */
  admit(authority: Authority, shown: Lineage, asked: Lineage): QuorateError | undefined {
    const outdated = this.history.admit(authority.url, shown, asked);
    if (outdated) return outdated;
    this.everAnswered = true;
    if (performance.now() >= this.#refreshAt && !this.closed.aborted) {
      this.#refreshAt = performance.now() + refreshMs;
      // Without an answer the known authorities stay, and the next refresh asks again.
      this.#options.askForEndpoints?.(authority).then(
        (endpoints) => this.#learn(authority, endpoints),
        () => {},
      );
    }
    return undefined;
  }

  close(): void {
    this.#closing.abort();
    for (const { calls, batches } of new Set([...this.#all, this.#current])) {
      calls.close();
      batches.close();
    }
  }

  #learn(source: Authority, endpoints: string[]): void {
    // A token that has travelled under TLS is never sent in the clear on a server's word.
    const allowed = source.url.startsWith("https:") ? /^https:/ : /^https?:/;
    const urls = endpoints.filter((text) => URL.canParse(text) && allowed.test(text)).map(parseUrl);
    const learnt = [...new Set(urls)].map((url) => this.#all.find((known) => known.url === url) ?? this.#create(url));
    this.#all = [...new Set([...this.#given, ...learnt, this.#current])];
  }

  #create(url: string): Authority {
    return {
      url,
      calls: new Connection(url, this.#options, false),
      batches: new Connection(url, this.#options, true),
    };
  }
}

function parseUrl(text: string): string {
  const url = URL.canParse(text) ? new URL(text) : undefined;
  if (url?.protocol !== "http:" && url?.protocol !== "https:") {
    throw new QuorateError("INVALID_REQUEST", `${JSON.stringify(text)} is not an http:// or https:// URL`);
  }
  return url.origin + url.pathname.replace(/\/+$/, "");
}
