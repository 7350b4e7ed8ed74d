import type { GetStatusResponse } from "@quorate/api/v1/membership";
import { useEffect, useState } from "preact/hooks";
import type { Values } from "./form.tsx";

export interface PageProps {
  /** Absent until it has been read, and for a token without `administration:read`. */
  readonly status: GetStatusResponse | undefined;
  readonly query: Values;
}

/** The page and its filters, as in `#history?actor=admin`. */
export function useRoute(): { name: string; query: Values } {
  const [hash, setHash] = useState(location.hash);
  useEffect(() => {
    const update = (): void => setHash(location.hash);
    addEventListener("hashchange", update);
    return () => removeEventListener("hashchange", update);
  }, []);
  const [, name = "", query = ""] = /^#([^?]*)\??(.*)$/.exec(hash) ?? [];
  return { name, query: Object.fromEntries(new URLSearchParams(query)) };
}

/** A link to the page that is open, with other filters. */
export function withQuery(query: Values): string {
  const given = Object.entries(query).filter((entry): entry is [string, string] => Boolean(entry[1]));
  return `${location.hash.split("?")[0] || "#"}${given.length > 0 ? `?${new URLSearchParams(given)}` : ""}`;
}
