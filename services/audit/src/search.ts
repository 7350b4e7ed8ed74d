import { create } from "@bufbuild/protobuf";
import type { Timestamp } from "@bufbuild/protobuf/wkt";
import { Code, ConnectError } from "@connectrpc/connect";
import {
  type Filter,
  type GetVotersResponse,
  GetVotersResponseSchema,
  type ListRecordsRequest,
  type ListRecordsResponse,
  ListRecordsResponseSchema,
  type Record,
} from "@quorate/api/v1/audit";
import { applyDetails, replacementDetails } from "@quorate/state";
import { gapRows, skipGaps } from "./chain.ts";
import { clamp, largestInteger, nanosOf, toRecord } from "./row.ts";
import type { Store } from "./store.ts";

const pageLimit = 1000;
/** They can change a member that is not their target. */
const indirectCommands = ["replace", "rebalance", "apply"];

interface Query {
  readonly index: string;
  /** Conditions, each ending in AND, and their values. */
  readonly where: string;
  readonly values: (string | bigint)[];
  /** Both inclusive. */
  readonly earliest: bigint;
  readonly latest: bigint;
}

/** A record matches at most one of them. Each has an index, which a single query with OR would lose. */
function queriesOf(filter: Filter | undefined): Query[] {
  const subject = filter?.subject;
  if (!filter || !subject) return [queryOf(filter)];
  const member = subject.toLowerCase();
  const targets = [...new Set([subject, member])].filter((target) => ["", target].includes(filter.target));
  const queries = targets.map((target) => queryOf({ ...filter, target }));
  const details = Object.values(replacementDetails(member));
  const changes = Object.values(applyDetails(member)).map((change) => `; ${change} `);
  const tests = [
    `detail IN (${details.map(() => "?")})`,
    ...changes.map(() => "instr('; ' || replace(detail, ';', ' ;') || ' ', ?)"),
    "instr(',' || new_voters || ',', ?) AND NOT instr(',' || old_voters || ',', ?)",
  ];
  const concerned = `target NOT IN (?, ?) AND (${tests.join(" OR ")}) AND `;
  const sought = [subject, member, ...details, ...changes, `,${member},`, `,${member},`];
  const indirect = indirectCommands
    .filter((command) => ["", command].includes(filter.command))
    .map((command) => queryOf({ ...filter, command }))
    .map((query) => ({ ...query, where: query.where + concerned, values: [...query.values, ...sought] }));
  return [...queries, ...indirect];
}

function queryOf(filter: Filter | undefined): Query {
  // In the order of the index names, most selective first.
  const terms = Object.entries({
    trace_id: filter?.traceId,
    log_index: filter?.index === undefined ? undefined : clamp(filter.index),
    target: filter?.target,
    actor: filter?.actor,
    command: filter?.command,
    result: filter?.result,
  }).filter((term): term is [string, string | bigint] => term[1] !== undefined && term[1] !== "");
  const columns = terms.map(([column]) => column);
  const indexed = columns.slice(0, columns[0] === "trace_id" || columns[0] === "log_index" ? 1 : 2);
  return {
    index: `by_${indexed.join("_") || "time"}`,
    where:
      columns.map((column) => `${column} = ? AND `).join("") +
      (filter?.votersChanged ? "old_voters != new_voters AND " : ""),
    values: terms.map(([, value]) => value),
    earliest: filter?.since ? nanosOf(filter.since) : -largestInteger,
    latest: filter?.until ? nanosOf(filter.until) - 1n : largestInteger,
  };
}

/** One page, in order of time and then of arrival. A page token names the last row of the page before. */
export function listRecords(store: Store, request: ListRecordsRequest): ListRecordsResponse {
  if (request.pageSize > pageLimit) {
    throw new ConnectError(`a page holds at most ${pageLimit} records`, Code.InvalidArgument);
  }
  const size = request.pageSize || pageLimit;
  const { earliest, latest } = queryOf(request.filter);
  const [beyond, order, sign] = request.newestFirst ? ["<", "DESC", -1] : [">", "ASC", 1];
  const queries = queriesOf(request.filter);
  const find = (range: string, ...bounds: bigint[]): ReturnType<Store["rows"]> =>
    queries
      .flatMap(({ index, where, values }) =>
        store.rows(
          `INDEXED BY ${index} WHERE ${where}${range} ORDER BY time ${order}, id ${order} LIMIT ?`,
          ...[...values, ...bounds, BigInt(size + 1)],
        ),
      )
      .sort((a, b) => sign * Number(a.time - b.time || a.id - b.id));

  const after = request.pageToken === "" ? undefined : parseToken(request.pageToken);
  let [from, to] = [earliest, latest];
  if (after && request.newestFirst && after.time <= to) to = after.time - 1n;
  if (after && !request.newestFirst && after.time >= from) from = clamp(after.time + 1n);
  // Rows that share the token's time are sought apart, so that a page costs the same however many there are.
  const tied = after && earliest <= after.time && after.time <= latest;
  const rows = tied ? find(`time = ? AND id ${beyond} ?`, after.time, after.id) : [];
  if (rows.length <= size) rows.push(...find("time BETWEEN ? AND ?", from, to));

  const last = rows.length > size ? rows[size - 1] : undefined;
  return create(ListRecordsResponseSchema, {
    records: rows.slice(0, size).map(toRecord),
    nextPageToken: last ? `${last.time}_${last.id}` : "",
  });
}

function parseToken(token: string): { time: bigint; id: bigint } {
  const [, time, id] = /^(-?\d{1,19})_(-?\d{1,19})$/.exec(token) ?? [];
  if (time && id) return { time: clamp(BigInt(time)), id: clamp(BigInt(id)) };
  throw new ConnectError("the page token is not one that a listing gave out", Code.InvalidArgument);
}

/** The matches among the next rows to arrive after `id`, and the ID up to which they were looked for. */
export function recordsAfter(store: Store, filter: Filter | undefined, id: bigint): { records: Record[]; id: bigint } {
  const end =
    store.number("SELECT max(id) FROM (SELECT id FROM records WHERE id > ? ORDER BY id LIMIT 1000)", id) || id;
  const rows = queriesOf(filter).flatMap(({ where, values, earliest, latest }) =>
    store.rows(
      `NOT INDEXED WHERE ${where}time BETWEEN ? AND ? AND id > ? AND id <= ?`,
      ...values,
      earliest,
      latest,
      id,
      end,
    ),
  );
  return { records: rows.sort((a, b) => Number(a.id - b.id)).map(toRecord), id: end };
}

/** A record that a recovery left behind counts: its voters did vote until then. */
export function votersAt(store: Store, time: Timestamp | undefined): GetVotersResponse {
  const newest = "INDEXED BY by_result WHERE result = ? AND time <= ? ORDER BY time DESC, id DESC LIMIT 1";
  const [row] = time
    ? ["committed", "no_change"]
        .flatMap((result) => store.rows(newest, result, nanosOf(time)))
        .sort((a, b) => Number(b.time - a.time || b.id - a.id))
    : store.rows("WHERE sequence > 0 AND lost = 0 ORDER BY sequence DESC LIMIT 1");
  const next = (row?.sequence ?? 0n) + 1n;
  const resumes = skipGaps(gapRows(store), next);
  if (resumes > next && store.rows("WHERE sequence = ?", next).length === 0) {
    const message = `the voters at that time are not known: the sink never received records ${next} to ${resumes - 1n}`;
    throw new ConnectError(message, Code.OutOfRange);
  }
  const record = row && toRecord(row);
  return create(GetVotersResponseSchema, { voters: record?.newVoters, record });
}
