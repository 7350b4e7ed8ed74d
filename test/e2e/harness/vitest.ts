import { afterAll, beforeAll, beforeEach, onTestFailed, onTestFinished } from "vitest";
import { type Cluster, type ClusterOptions, startCluster } from "./index.ts";

export * from "./index.ts";

/** A cluster that lives as long as the calling test. */
export async function testCluster(options: ClusterOptions = {}): Promise<Cluster> {
  const cluster = await startCluster(options);
  onTestFailed(() => console.error(cluster.logs()));
  onTestFinished(() => cluster.close());
  return cluster;
}

/** A cluster for every test of the enclosing file or `describe` block. Call the result inside a test to get it. */
export function sharedCluster(options: ClusterOptions = {}): () => Cluster {
  let cluster: Cluster;
  beforeAll(async () => {
    cluster = await startCluster(options);
  });
  beforeEach(() => onTestFailed(() => console.error(cluster.logs())));
  afterAll(() => cluster?.close());
  return () => cluster;
}
