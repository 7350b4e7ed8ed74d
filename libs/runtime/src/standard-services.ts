import {
  createFileRegistry,
  type DescFile,
  type DescService,
  type MessageInitShape,
  toBinary,
} from "@bufbuild/protobuf";
import { FileDescriptorProtoSchema } from "@bufbuild/protobuf/wkt";
import { Code, type ConnectRouter } from "@connectrpc/connect";
import { Health } from "@quorate/api/grpc/health";
import {
  ServerReflection,
  type ServerReflectionRequest,
  type ServerReflectionResponseSchema,
} from "@quorate/api/grpc/reflection/v1/reflection";
import { ServerReflection as AlphaReflection } from "@quorate/api/grpc/reflection/v1alpha/reflection";
import { createHealth } from "./health.ts";

type Answer = NonNullable<MessageInitShape<typeof ServerReflectionResponseSchema>["messageResponse"]>;
type Question = ServerReflectionRequest["messageRequest"];

const options = { readMaxBytes: 4096 };

/** Adds gRPC health, and reflection that describes `services`. */
export function addStandardServices(
  router: ConnectRouter,
  services: readonly DescService[],
  problem: () => string,
): void {
  const names = services.map((service) => service.typeName);
  router.service(Health, createHealth(names, problem), options);

  const answer = createReflection([...services, Health, ServerReflection, AlphaReflection]);
  // The two versions differ only in their package, so one handler serves both.
  for (const version of [ServerReflection, AlphaReflection as unknown as typeof ServerReflection]) {
    router.rpc(
      version.method.serverReflectionInfo,
      async function* (requests) {
        for await (const request of requests) {
          yield { originalRequest: request, messageResponse: answer(request.messageRequest) };
        }
      },
      options,
    );
  }
}

function createReflection(services: readonly DescService[]): (question: Question) => Answer {
  const registry = createFileRegistry(
    ...services.map(({ file }) => {
      const imports = withImports(file);
      return createFileRegistry(file.proto, (name) => imports.find((each) => each.proto.name === name));
    }),
  );
  return (question) => {
    switch (question.case) {
      case "listServices":
        return {
          case: "listServicesResponse",
          value: { service: services.map(({ typeName }) => ({ name: typeName })) },
        };
      case "fileByFilename":
        return describe(registry.getFile(question.value));
      case "fileContainingSymbol": {
        // A method or a field is found through the type that holds it.
        const symbol = registry.get(question.value) ?? registry.get(question.value.replace(/\.\w+$/, ""));
        return describe(symbol?.file);
      }
      case "allExtensionNumbersOfType":
        return { case: "allExtensionNumbersResponse", value: { baseTypeName: question.value } };
      default:
        return describe(undefined);
    }
  };
}

function describe(file: DescFile | undefined): Answer {
  if (!file) return { case: "errorResponse", value: { errorCode: Code.NotFound, errorMessage: "not found" } };
  const fileDescriptorProto = withImports(file).map(({ proto }) => toBinary(FileDescriptorProtoSchema, proto));
  return { case: "fileDescriptorResponse", value: { fileDescriptorProto } };
}

function withImports(file: DescFile): DescFile[] {
  return [...new Set([file, ...file.dependencies.flatMap(withImports)])];
}
