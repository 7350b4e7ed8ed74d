import { getBooleanFromEnv, getStringFromEnv } from "@opentelemetry/core";
import type { SpanExporter } from "@opentelemetry/sdk-trace-base";
import { causeOf, OperatorError } from "./operator-error.ts";
import type { Logger } from "./ports.ts";

/** The exporter that the standard variables ask for. Its code is loaded only if there is an endpoint. */
export async function exporterFromEnvironment(log: Logger): Promise<SpanExporter | undefined> {
  const setting = (name: string): string | undefined =>
    getStringFromEnv(`OTEL_EXPORTER_OTLP_TRACES_${name}`) ?? getStringFromEnv(`OTEL_EXPORTER_OTLP_${name}`);
  const disabled = getBooleanFromEnv("OTEL_SDK_DISABLED") || getStringFromEnv("OTEL_TRACES_EXPORTER") === "none";
  const endpoint = setting("ENDPOINT");
  if (disabled || endpoint === undefined) return undefined;
  const protocol = setting("PROTOCOL")?.trim().toLowerCase() ?? "http/protobuf";
  // For gRPC the standard allows a bare HOST:PORT.
  if (protocol !== "grpc" && (!/^https?:\/\//i.test(endpoint) || !URL.canParse(endpoint))) {
    throw new OperatorError("OTEL_EXPORTER_OTLP_ENDPOINT must be a URL, such as http://collector:4318");
  }
  return logFailures(await exporterFor(protocol), log);
}

async function exporterFor(protocol: string): Promise<SpanExporter> {
  switch (protocol) {
    case "http/protobuf":
      return new (await import("./otlp.ts")).ProtobufExporter();
    case "http/json":
      return new (await import("./otlp.ts")).JsonExporter();
    case "grpc":
      return new (await import("./otlp-grpc.ts")).GrpcExporter();
    default:
      throw new OperatorError("OTEL_EXPORTER_OTLP_PROTOCOL must be grpc, http/protobuf or http/json");
  }
}

/** One line when exports begin to fail, and one when they work again. */
function logFailures(exporter: SpanExporter, log: Logger): SpanExporter {
  let lost = 0;
  return {
    export: (spans, done) =>
      exporter.export(spans, (result) => {
        const failed = result.code !== 0;
        if (failed && lost === 0) log.warn({ cause: causeOf(result.error ?? "refused") }, "cannot export spans");
        if (!failed && lost > 0) log.info({ lost }, "exporting spans again");
        lost = failed ? lost + spans.length : 0;
        done(result);
      }),
    shutdown: () => exporter.shutdown(),
  };
}
