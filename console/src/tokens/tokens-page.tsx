import { timestampFromMs, timestampMs } from "@bufbuild/protobuf/wkt";
import type { Token } from "@quorate/api/v1/tokens";
import { scopes } from "@quorate/policy/scopes";
import type { VNode } from "preact";
import type { Change } from "../changes/change.ts";
import { ChangeButton } from "../changes/change-host.tsx";
import { useSession } from "../session.ts";
import { Filters } from "../shared/filters.tsx";
import type { Values } from "../shared/form.tsx";
import type { PageProps } from "../shared/page.ts";
import { PagedTable } from "../shared/paged-table.tsx";
import type { Column } from "../shared/table.tsx";
import { formatTime } from "../shared/text.tsx";

const pageSize = 50;

const chosenScopes = (values: Values): string[] => scopes.filter((scope) => values[scope]);

const createToken: Change = {
  verb: "Create",
  title: "Create a token",
  about: "It works at every authority. It can have no more than your own token has.",
  fields: [
    { name: "name", label: "Name", required: true },
    ...scopes.map((scope) => ({ name: scope, label: scope, type: "checkbox" as const })),
    { name: "prefix", label: "Prefix", hint: "Optional. It limits the ownership scopes.", verbatim: true },
    { name: "expires", label: "Expires (UTC)", hint: "Optional.", type: "datetime-local" },
  ],
  besideRoster: true,
  send({ tokens }, values, terms) {
    const expires = values.expires ? timestampFromMs(Date.parse(`${values.expires}Z`)) : undefined;
    return tokens.createToken({
      name: values.name,
      scopes: chosenScopes(values),
      prefix: values.prefix,
      expires,
      ...terms,
    });
  },
  compare: (values) => [[values.name ?? "", "no token", chosenScopes(values).join(", ")]],
};

function revoke({ name }: Token): Change {
  return {
    verb: "Revoke",
    title: `Revoke ${name}`,
    about: "Within a second no authority accepts it, and its open streams have ended.",
    fields: [],
    besideRoster: true,
    send: ({ tokens }, _, terms) => tokens.revokeToken({ name, ...terms }),
    compare: () => [[name, "works", "revoked"]],
  };
}

const columns: Column<Token>[] = [
  { title: "Name", cell: ({ name }) => name },
  { title: "Scopes", cell: (token) => token.scopes.join(", ") },
  { title: "Prefix", class: "key", cell: ({ prefix }) => prefix && <bdi>{prefix}</bdi> },
  {
    title: "Expires (UTC)",
    cell: ({ expires }) =>
      expires ? `${formatTime(expires)}${timestampMs(expires) < Date.now() ? ", expired" : ""}` : "never",
  },
  { title: "Created by", cell: ({ creator }) => <bdi>{creator}</bdi> },
  { title: "Action", cell: (token) => <ChangeButton change={revoke(token)} brief /> },
];

export function TokensPage({ query }: PageProps): VNode {
  const { tokens } = useSession();
  const { name = "" } = query;
  return (
    <section>
      <header class="heading">
        <h2>Tokens in the cluster</h2>
        <ChangeButton change={createToken} />
      </header>
      <Filters fields={[{ name: "name", label: "Name contains" }]} query={query} />
      <PagedTable
        key={name}
        label="Tokens"
        columns={columns}
        keyOf={(token) => token.name}
        load={async (from, options) => {
          const all = (await tokens.listTokens({}, options)).tokens;
          const rest = all.filter((token) => token.name >= from && token.name.includes(name.toLowerCase()));
          return { items: rest.slice(0, pageSize), nextPageToken: rest[pageSize]?.name ?? "" };
        }}
        empty="No tokens. Those in an authority's principals file are not listed."
      />
    </section>
  );
}
