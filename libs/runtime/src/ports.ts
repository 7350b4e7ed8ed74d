/** What the services' logic needs of the world, so that the simulator can stand in for it. */

export interface Clock {
  /** Milliseconds on a monotonic clock. */
  now(): number;
  /** Whole milliseconds since 1970. */
  wall(): number;
  /** Runs once after a delay. The function returned cancels it. */
  after(ms: number, run: () => void): () => void;
  /** Runs once the input that has already arrived is handled. */
  soon(run: () => void): void;
}

export interface Random {
  /** In [0, 1). */
  fraction(): number;
  /** 32 hex digits that nobody else will draw. */
  id(): string;
}

export type Attributes = Record<string, string | number | boolean>;

export interface Span {
  /** W3C trace context for its children. Empty if the span is not sampled. */
  readonly traceparent: string;
  set(attributes: Attributes): void;
  /** A failure is a short fixed word, such as a refusal's reason: never an address or user text. */
  end(failure?: string): void;
}

export interface Tracer {
  /** A child span. With an empty or unsampled parent it costs nothing and records nothing. */
  child(name: string, traceparent: string, attributes?: Attributes): Span;
  /**
   * Starts a trace, or continues the caller's if its `traceparent` is valid. With `always` the span
   * is sampled and has a trace ID even if nothing is exported; otherwise the sampler decides.
   */
  root(name: string, options: RootOptions): Span;
}

export interface RootOptions {
  readonly traceparent?: string | undefined;
  /** The caller's, which this process's spans of that trace then carry. */
  readonly tracestate?: string | undefined;
  readonly always: boolean;
  readonly attributes?: Attributes;
}

export const logLevels = ["debug", "info", "warn", "error", "silent"] as const;
export type LogLevel = (typeof logLevels)[number];

export interface Logger {
  debug(fields: Attributes, message: string): void;
  info(fields: Attributes, message: string): void;
  warn(fields: Attributes, message: string): void;
  error(fields: Attributes, message: string): void;
}

export interface World {
  readonly clock: Clock;
  readonly random: Random;
  readonly tracer: Tracer;
  readonly log: Logger;
}
