import type { VNode } from "preact";
import { useEffect, useState } from "preact/hooks";
import { Alarm } from "./cluster/alarm.tsx";
import { ClusterPage } from "./cluster/cluster-page.tsx";
import { useStatus } from "./cluster/use-status.ts";
import { HistoryPage } from "./history/history-page.tsx";
import { OwnershipPage } from "./ownership/ownership-page.tsx";
import { useSession } from "./session.ts";

const pages = [
  { hash: "#cluster", title: "Cluster", scope: "administration:read" },
  { hash: "#history", title: "History", scope: "administration:read" },
  { hash: "#ownership", title: "Ownership", scope: "ownership:read" },
];

export function Shell({ onSignOut }: { onSignOut(): void }): VNode {
  const { caller } = useSession();
  const hash = useHash();
  const live = useStatus(caller.scopes.includes("administration:read"));
  const allowed = pages.filter(({ scope }) => caller.scopes.includes(scope));
  const page = allowed.find((each) => each.hash === hash) ?? allowed[0];
  const title = [live.status?.quorumLost && "Quorum lost", page?.title, "Quorate"].filter(Boolean).join(" · ");
  useEffect(() => {
    document.title = title;
  }, [title]);

  return (
    <>
      <header class="top">
        <span class="brand">
          <img src="favicon.svg" alt="" /> Quorate
        </span>
        <nav aria-label="Pages">
          {allowed.map((each) => (
            <a key={each.hash} href={each.hash} aria-current={each === page ? "page" : undefined}>
              {each.title}
            </a>
          ))}
        </nav>
        <span class="caller">
          <bdi>{caller.name}</bdi>
          {!caller.scopes.includes("administration:write") && <span class="tag">read-only</span>}
          <button class="plain" type="button" onClick={onSignOut}>
            Sign out
          </button>
        </span>
      </header>
      <main>
        <Alarm live={live} />
        {page?.hash === "#cluster" && live.status && <ClusterPage status={live.status} connected={!live.failure} />}
        {page?.hash === "#history" && <HistoryPage rosterVersion={live.status?.rosterVersion} />}
        {page?.hash === "#ownership" && (
          <OwnershipPage leasesPaused={live.status?.leasesPaused ?? false} stale={live.status?.quorumLost ?? false} />
        )}
        {!page && (
          <p class="notice">
            This token can read nothing here. It needs the scope <code>administration:read</code> or{" "}
            <code>ownership:read</code>.
          </p>
        )}
      </main>
    </>
  );
}

function useHash(): string {
  const [hash, setHash] = useState(location.hash);
  useEffect(() => {
    const update = (): void => setHash(location.hash);
    addEventListener("hashchange", update);
    return () => removeEventListener("hashchange", update);
  }, []);
  return hash;
}
