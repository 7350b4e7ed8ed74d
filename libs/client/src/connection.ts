import { Code, ConnectError, type Interceptor, type Transport } from "@connectrpc/connect";
import { createGrpcTransport } from "@connectrpc/connect-node";
import { type GetCallerResponse, MembershipService } from "@quorate/api/v1/membership";
import { type ExecuteRequest, type ExecuteResponse, OwnershipService } from "@quorate/api/v1/ownership";
import { callStream, type Sessions } from "@quorate/short-path";
import { unreachable } from "./errors.ts";
import { Liveness, probeSilenceMs } from "./liveness.ts";
import { SessionPool, silenceMs } from "./session-pool.ts";
import type { Tokens } from "./tokens.ts";
import { activeTraceparent } from "./trace-context.ts";

export interface Credentials {
  readonly tokens: Tokens;
  readonly ca?: string | Uint8Array | undefined;
}

/** The way to one authority, connected again whenever it is needed. */
export class Connection {
  readonly url: string;
  readonly transport: Transport;
  /** For the client's own calls, which belong to no trace and are not watched. */
  readonly #plain: Transport;
  readonly #tokens: Tokens;
  readonly #sessions: SessionPool;
  readonly #sessionManager: Sessions;
  readonly #liveness = new Liveness(
    () => void this.getCaller(2 * probeSilenceMs).catch(() => {}),
    () =>
      this.#sessions.abort(new ConnectError(`it left a probe unanswered for ${probeSilenceMs} ms`, Code.Unavailable)),
  );

  /** Calls on a `background` connection do not keep the process alive. */
  constructor(url: string, { tokens, ca }: Credentials, background: boolean) {
    const sessions = new SessionPool(url, ca);
    const sessionManager = {
      authority: new URL(url).origin,
      notifyResponseByteRead: (stream) => {
        sessions.noteRead(stream);
        this.#liveness.heard();
      },
      async request(method, path, headers) {
        const stream = await sessions.request(method, path, headers);
        if (background) stream.session?.unref();
        return stream;
      },
    } satisfies Sessions & { authority: string };
    const transportWith = (...interceptors: Interceptor[]): Transport =>
      createGrpcTransport({ baseUrl: url, acceptCompression: [], interceptors, sessionManager });
    this.#sessionManager = sessionManager;
    this.url = url;
    this.#tokens = tokens;
    this.#sessions = sessions;
    this.#plain = transportWith(tokens.interceptor);
    this.transport = background ? this.#plain : transportWith(tokens.interceptor, carryTrace, this.#watchUnary);
  }

  /** Getting a token and connecting are a step of their own because a failure here proves that nothing was sent. */
  async open(): Promise<void> {
    await this.#tokens.refresh();
    const session = this.#sessions.next;
    let timer: NodeJS.Timeout | undefined;
    const silence = new Promise<"silent">((resolve) => {
      timer = setTimeout(resolve, silenceMs, "silent");
    });
    const state = await Promise.race([session.connect(), silence]);
    clearTimeout(timer);
    if (state === "silent") throw unreachable(this.url, `silent for ${silenceMs} ms`);
    if (state !== "error") return;
    throw unreachable(this.url, ConnectError.from(session.error() ?? "connection closed").rawMessage);
  }

  /** An authority of any version answers this by itself, with no leader. */
  async getCaller(timeoutMs: number): Promise<GetCallerResponse> {
    await this.#tokens.refreshBriefly();
    return (await this.#plain.unary(MembershipService.method.getCaller, undefined, timeoutMs, undefined, {})).message;
  }

  execute(requests: AsyncIterable<ExecuteRequest>, signal: AbortSignal): AsyncIterable<ExecuteResponse> {
    const options = {
      sessions: this.#sessionManager,
      pathPrefix: new URL(this.url).pathname.replace(/^\/$/, ""),
      signal,
    };
    return this.#tokens.carry((authorization) =>
      callStream(OwnershipService.method.execute, requests, { ...options, headers: { authorization } }),
    );
  }

  close(): void {
    this.#sessions.abort();
  }

  readonly #watchUnary: Interceptor = (next) => (request) => {
    if (request.stream) return next(request);
    this.#liveness.expect();
    return next(request).finally(() => this.#liveness.settled());
  };
}

const carryTrace: Interceptor = (next) => (request) => {
  const traceparent = request.header.has("traceparent") ? undefined : activeTraceparent(false);
  if (traceparent) request.header.set("traceparent", traceparent);
  return next(request);
};
