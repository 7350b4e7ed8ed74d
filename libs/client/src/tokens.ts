import { Code, ConnectError, type Interceptor } from "@connectrpc/connect";
import { QuorateError } from "./errors.ts";

export type TokenSource = string | (() => string | Promise<string>);

/** A burst of calls asks the function once. */
const reuseMs = 1000;
/** How long a call waits for the function: if the last token may still do, and if there is none. */
const spareWaitMs = 250;
const longestWaitMs = 10_000;
/** After this many tokens in a row that were denied or did not come, a denial is the caller's to handle. */
const maxFailures = 4;

interface Token {
  readonly header: string;
  denied: boolean;
}

/** The client's bearer token, kept fresh if it comes from a function. */
export class Tokens {
  readonly #source: Exclude<TokenSource, string> | undefined;
  #token: Token = { header: "", denied: true };
  #freshUntil = 0;
  #asking: { readonly answer: Promise<void>; readonly orSpare: Promise<void> } | undefined;
  #failures = 0;

  constructor(source: TokenSource) {
    if (typeof source === "function") this.#source = source;
    else this.#token = tokenOf(source);
  }

  /** Whether another attempt could go with a better token. */
  get renewable(): boolean {
    return this.#source !== undefined && this.#failures < maxFailures;
  }

  /** Resolves once there is a token to send. An issuer that is down or slow costs nothing while the last one holds. */
  async refresh(): Promise<void> {
    if (!this.#source || (!this.#token.denied && performance.now() < this.#freshUntil)) return;
    this.#asking ??= this.#ask(this.#source);
    await (this.#token.denied ? this.#asking.answer : this.#asking.orSpare);
  }

  /** Like `refresh`, for a call that can do with any token, since a denial is an answer too. Never rejects. */
  async refreshBriefly(): Promise<void> {
    await within(spareWaitMs, this.refresh()).catch(() => {});
  }

  /** Sends the token with a call, and notes what the authority makes of it, at the start of a stream or later. */
  readonly interceptor: Interceptor = (next) => async (request) => {
    const token = this.#token;
    request.header.set("authorization", token.header);
    if (!this.#source) return next(request);
    const response = await next(request).catch((error: unknown) => this.#failed(token, error));
    if (response.stream) return { ...response, message: this.#follow(token, response.message) };
    this.#accepted(token);
    return response;
  };

  /** The same, for a stream that does not pass through Connect. */
  carry<T>(open: (authorization: string) => AsyncIterable<T>): AsyncIterable<T> {
    const messages = open(this.#token.header);
    return this.#source ? this.#follow(this.#token, messages) : messages;
  }

  async *#follow<T>(token: Token, messages: AsyncIterable<T>): AsyncGenerator<T> {
    try {
      for await (const message of messages) {
        this.#accepted(token);
        yield message;
      }
    } catch (error) {
      this.#failed(token, error);
    }
  }

  #accepted(token: Token): void {
    if (token === this.#token && !token.denied) this.#failures = 0;
  }

  #failed(token: Token, error: unknown): never {
    if (token === this.#token && !token.denied && ConnectError.from(error).code === Code.Unauthenticated) {
      token.denied = true;
      this.#failures++;
    }
    throw error;
  }

  #ask(source: () => string | Promise<string>): { answer: Promise<void>; orSpare: Promise<void> } {
    const answer = within(longestWaitMs, Promise.resolve().then(source))
      .then((text) => {
        this.#token = tokenOf(text);
      })
      .catch((cause: unknown) => {
        if (this.#token.denied) this.#failures++;
        const message = `the token function failed: ${cause instanceof Error ? cause.message : String(cause)}`;
        throw new QuorateError("UNAUTHENTICATED", message, { cause });
      })
      .finally(() => {
        this.#freshUntil = performance.now() + reuseMs;
        this.#asking = undefined;
      });
    return { answer, orSpare: within(spareWaitMs, answer).catch(() => {}) };
  }
}

function tokenOf(text: unknown): Token {
  const word = typeof text === "string" ? text.trim() : "";
  if (/^[!-~]+$/.test(word)) return { header: `Bearer ${word}`, denied: false };
  throw new QuorateError("UNAUTHENTICATED", "the token is empty, or is not one word of ASCII");
}

function within<T>(ms: number, promise: Promise<T>): Promise<T> {
  return new Promise((resolve, reject) => {
    const timer = setTimeout(() => reject(new Error(`no answer in ${ms} ms`)), ms);
    promise.then(resolve, reject).finally(() => clearTimeout(timer));
  });
}
