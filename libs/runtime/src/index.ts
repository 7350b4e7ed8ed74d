export { watchCertificate } from "./certificate-watch.ts";
export { createCredentials, defaultCertificateDays, type Renewal, renewCredentials } from "./credential-directory.ts";
export {
  type Credentials,
  credentialFiles,
  type KeyPair,
  loadCredentials,
  loadKeyPair,
  type Role,
  roleName,
  roles,
} from "./credentials.ts";
export { type Connection, dial } from "./dial.ts";
export { maxTextFileBytes, readTextFile, replaceFile } from "./files.ts";
export { guardHandler, type HttpHandler } from "./guard-handler.ts";
export { problemHeader } from "./health.ts";
export { type Listener, listenGracefully, splitAddress } from "./listen.ts";
export { createLog } from "./log.ts";
export { isolateLookups } from "./lookups/isolate-lookups.ts";
export { machineService } from "./machine-service.ts";
export { latencyBuckets, observeShares, serveMetrics } from "./metrics.ts";
export { causeOf, OperatorError } from "./operator-error.ts";
export { withProbes } from "./probes.ts";
export { Reloading } from "./reloading.ts";
export { runService, type Service } from "./run-service.ts";
export { clock, createRuntime, type Runtime, type RuntimeOptions, random } from "./runtime.ts";
export { SendQueue, type SendQueueOptions } from "./send-queue.ts";
export { type InternalService, internalService, type Remote, remoteOf, serveInternal } from "./serve-internal.ts";
export { addStandardServices } from "./standard-services.ts";
export { watchStorage } from "./storage-watch.ts";
export { readVersions, softwareVersion } from "./version.ts";
