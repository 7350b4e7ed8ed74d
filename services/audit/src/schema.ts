import type { Schema } from "@quorate/storage";

/**
 * A row holds each field of a record once, so the columns that a search reads are the ones that the hash covers.
 * Every search index ends in `time`, which is the order of a listing, so no search sorts.
 */
export const schema: Schema = {
  store: "audit",
  migrations: [
    `
    CREATE TABLE records (
      id INTEGER PRIMARY KEY, -- the order of arrival
      sequence INTEGER NOT NULL,
      generation INTEGER NOT NULL,
      time INTEGER NOT NULL, -- nanoseconds since 1970
      actor TEXT NOT NULL,
      command TEXT NOT NULL,
      target TEXT NOT NULL,
      result TEXT NOT NULL,
      term INTEGER NOT NULL,
      log_index INTEGER NOT NULL,
      old_voters TEXT NOT NULL,
      new_voters TEXT NOT NULL,
      trace_id TEXT NOT NULL,
      span_id TEXT NOT NULL,
      detail TEXT NOT NULL,
      previous_hash TEXT NOT NULL,
      hash TEXT NOT NULL,
      lost INTEGER NOT NULL,
      gap_first INTEGER NOT NULL,
      gap_last INTEGER NOT NULL,
      seal TEXT NOT NULL
    ) STRICT;
    CREATE INDEX by_sequence ON records (sequence);
    CREATE INDEX by_time ON records (time);
    CREATE INDEX by_trace_id ON records (trace_id, time);
    CREATE INDEX by_log_index ON records (log_index, time);
    CREATE INDEX by_target ON records (target, time);
    CREATE INDEX by_actor ON records (actor, time);
    CREATE INDEX by_command ON records (command, time);
    CREATE INDEX by_result ON records (result, time);
    CREATE INDEX by_target_actor ON records (target, actor, time);
    CREATE INDEX by_target_command ON records (target, command, time);
    CREATE INDEX by_target_result ON records (target, result, time);
    CREATE INDEX by_actor_command ON records (actor, command, time);
    CREATE INDEX by_actor_result ON records (actor, result, time);
    CREATE INDEX by_command_result ON records (command, result, time);

    CREATE TABLE state (
      store_id TEXT NOT NULL DEFAULT (lower(hex(randomblob(6)))),
      cluster_id TEXT NOT NULL DEFAULT '',
      generation INTEGER NOT NULL DEFAULT 0,
      cursor INTEGER NOT NULL DEFAULT 0,
      addresses TEXT NOT NULL DEFAULT '',
      lost_count INTEGER NOT NULL DEFAULT 0,
      damaged_sequence INTEGER NOT NULL DEFAULT 0,
      damage TEXT NOT NULL DEFAULT ''
    ) STRICT;
    INSERT INTO state DEFAULT VALUES;

    CREATE TABLE reports (id INTEGER PRIMARY KEY, name TEXT NOT NULL UNIQUE) STRICT;
    `,
    "-- The tables stay. The cluster is at version 2, so a sink that cannot follow it must not start.",
  ],
};

/**
 * What accounts for the rows outside the chain. A sink of cluster version 1 ignores the tables, and SQLite keeps the
 * index up for it, so they need no format of their own.
 */
export const tallySchema = `
  CREATE INDEX IF NOT EXISTS by_arrival ON records (result, actor, id) WHERE sequence = 0;
  CREATE TABLE IF NOT EXISTS sources (
    result TEXT NOT NULL,
    actor TEXT NOT NULL,
    count INTEGER NOT NULL,
    last_id INTEGER NOT NULL,
    PRIMARY KEY (result, actor)
  ) STRICT, WITHOUT ROWID;
  CREATE INDEX IF NOT EXISTS by_count ON sources (result, count DESC, last_id);
  CREATE TABLE IF NOT EXISTS tally (last_id INTEGER NOT NULL, checksum TEXT NOT NULL) STRICT;
`;
