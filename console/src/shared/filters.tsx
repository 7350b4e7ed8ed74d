import type { VNode } from "preact";
import { useEffect, useRef } from "preact/hooks";
import { type Field, Input, onSubmit, type Values } from "./form.tsx";
import { refreshAll } from "./live.tsx";
import { withQuery } from "./page.ts";

/** A form whose values live in the URL. */
export function Filters({ fields, query }: { fields: readonly Field[]; query: Values }): VNode {
  const form = useRef<HTMLFormElement>(null);
  // The URL may change by a link, or by the Back button.
  useEffect(() => {
    for (const { name } of fields)
      (form.current?.elements.namedItem(name) as HTMLInputElement).value = query[name] ?? "";
  }, [JSON.stringify(query)]);

  function search(values: Values): void {
    if (withQuery(values) === location.hash) refreshAll();
    else location.hash = withQuery(values);
  }
  return (
    <form ref={form} class="filters" aria-label="Filters" onSubmit={onSubmit(search)} onReset={() => search({})}>
      {fields.map((field) => (
        <Input key={field.name} field={field} />
      ))}
      <div class="buttons">
        <button type="submit">Search</button>
        <button class="plain" type="reset">
          Clear
        </button>
      </div>
    </form>
  );
}

export const prefixField: Field = { name: "prefix", label: "Prefix", verbatim: true };
