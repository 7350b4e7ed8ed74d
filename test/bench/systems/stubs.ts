import { Client, credentials, Metadata } from "@grpc/grpc-js";
import { loadSync, type MethodDefinition } from "@grpc/proto-loader";

// biome-ignore lint/suspicious/noExplicitAny: the messages are known only from the .proto, at run time.
type Message = any;

export interface Stubs {
  /** `method` is `Service/Method`. */
  call(method: string, request: object, timeoutMs?: number): Promise<Message>;
  close(): void;
}

/** Plain grpc-js calls, the same for both systems. Gives a function that connects to an address. */
export function loadStubs(
  directory: string,
  files: string[],
): (address: string, headers?: Record<string, string>) => Stubs {
  const methods = new Map<string, MethodDefinition<object, object>>();
  for (const [name, service] of Object.entries(loadSync(files, { includeDirs: [directory], longs: String }))) {
    if ("format" in service) continue;
    for (const [method, definition] of Object.entries(service)) {
      methods.set(`${name.split(".").at(-1)}/${method}`, definition);
    }
  }
  return (address, headers = {}) => {
    const client = new Client(address, credentials.createInsecure(), {
      "grpc.enable_channelz": 0,
      "grpc.enable_http_proxy": 0,
      "grpc.enable_retries": 0,
      "grpc.use_local_subchannel_pool": 1,
      // The default of a second would be counted against a member that has just started.
      "grpc.initial_reconnect_backoff_ms": 10,
      "grpc.max_reconnect_backoff_ms": 20,
    });
    const metadata = new Metadata();
    for (const [name, value] of Object.entries(headers)) metadata.set(name, value);
    return {
      call: (method, request, timeoutMs) =>
        new Promise((resolve, reject) => {
          const { path, requestSerialize, responseDeserialize } = methods.get(method) as MethodDefinition<
            object,
            object
          >;
          const options = timeoutMs ? { deadline: Date.now() + timeoutMs } : {};
          client.makeUnaryRequest(
            path,
            requestSerialize,
            responseDeserialize,
            request,
            metadata,
            options,
            (error, reply) => (error ? reject(error) : resolve(reply)),
          );
        }),
      close: () => client.close(),
    };
  };
}
