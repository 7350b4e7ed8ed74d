packages:
  - libs/*
  - services/*
  - cli
  - console
  - test

verifyDepsBeforeRun: install

onlyBuiltDependencies:
  - "@bufbuild/buf"
  - better-sqlite3
  - esbuild

catalog:
  "@bufbuild/protobuf": ^2.17.0
  "@connectrpc/connect": ^2.3.2
  "@connectrpc/connect-node": ^2.3.2
  "@opentelemetry/api": ~1.9.0
  better-sqlite3: ^12.11.1
  yaml: ^2.9.1
  zod: ^4.6.7
ignoredBuiltDependencies:
  - protobufjs
