import { existsSync, mkdirSync, readdirSync, renameSync } from "node:fs";
import { dirname, join } from "node:path";
import { databasePath, syncDirectory } from "@quorate/storage";
import { schema } from "./schema.ts";
import { Store } from "./store.ts";

const prefix = "cluster-";

/**
 * A database for each cluster that the sink has followed, so that no chain can mix with another. The followed one is at
 * the top of the data directory, where a sink of cluster version 1 looks. It always has the highest generation.
 */
export class Histories {
  readonly #dataDir: string;
  /** Those that have been asked for. One that cannot be opened then troubles nothing else. */
  readonly #open = new Map<string, Store>();
  #followed: Store | undefined;

  constructor(dataDir: string) {
    this.#dataDir = dataDir;
    this.#followed = this.#openFollowed();
  }

  get followed(): Store {
    this.#followed ??= this.#openFollowed();
    return this.#followed;
  }

  setAsideIds(): string[] {
    if (!existsSync(this.#dataDir)) return [];
    return readdirSync(this.#dataDir)
      .filter((name) => name.startsWith(prefix) && existsSync(databasePath(join(this.#dataDir, name), schema)))
      .map((name) => decodeURIComponent(name.slice(prefix.length)))
      .sort();
  }

  /** An empty ID means the followed cluster. */
  find(clusterId: string): Store | undefined {
    if (clusterId === "" || clusterId === this.followed.state().cluster_id) return this.followed;
    return this.setAsideIds().includes(clusterId) ? this.setAside(clusterId) : undefined;
  }

  /** The history of a cluster that is not followed, which is empty if it never was. */
  setAside(clusterId: string): Store {
    const store = this.#open.get(clusterId) ?? new Store(this.#directoryOf(clusterId));
    this.#open.set(clusterId, store);
    return store;
  }

  /** Sets the followed history aside. The one with the highest generation takes its place, so prepare that one first. */
  switch(): void {
    const outgoing = this.followed;
    const directory = this.#directoryOf(outgoing.state().cluster_id);
    if (existsSync(databasePath(directory, schema))) {
      throw new Error(`${directory} holds another history of the followed cluster: move it away`);
    }
    mkdirSync(directory, { recursive: true, mode: 0o700 });
    this.#followed = undefined;
    move(outgoing, this.#dataDir, directory);
    this.#followed = this.#openFollowed();
  }

  close(): void {
    for (const store of [this.#followed, ...this.#open.values()]) store?.close();
  }

  /** It also finishes a switch that a crash cut short. */
  #openFollowed(): Store {
    if (!existsSync(databasePath(this.#dataDir, schema))) {
      const generationOf = (id: string): bigint => this.#generationOf(id);
      const [id] = this.setAsideIds().sort((a, b) => Number(generationOf(b) - generationOf(a)));
      if (id !== undefined) {
        const incoming = this.setAside(id);
        this.#open.delete(id);
        move(incoming, this.#directoryOf(id), this.#dataDir);
      }
    }
    return new Store(this.#dataDir);
  }

  /** A history that cannot be opened comes last. */
  #generationOf(clusterId: string): bigint {
    try {
      return this.setAside(clusterId).state().generation;
    } catch {
      return 0n;
    }
  }

  #directoryOf(clusterId: string): string {
    return join(this.#dataDir, prefix + encodeURIComponent(clusterId));
  }
}

/** Closes the store, even if the move fails. */
function move(store: Store, fromDirectory: string, toDirectory: string): void {
  try {
    store.checkpoint();
  } finally {
    store.close();
  }
  const [from, to] = [databasePath(fromDirectory, schema), databasePath(toDirectory, schema)];
  renameSync(from, to);
  for (const path of [to, from]) syncDirectory(dirname(path));
}
