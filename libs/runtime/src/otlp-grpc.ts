// As in otlp.ts. It is apart from the others because it brings a whole gRPC library.
export { OTLPTraceExporter as GrpcExporter } from "@opentelemetry/exporter-trace-otlp-grpc";
