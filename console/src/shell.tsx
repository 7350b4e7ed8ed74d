import type { Scope } from "@quorate/policy/scopes";
import type { FunctionComponent, VNode } from "preact";
import { useEffect } from "preact/hooks";
import { ChangeHost } from "./changes/change-host.tsx";
import { ChecksPage } from "./checks/checks-page.tsx";
import { Alarm } from "./cluster/alarm.tsx";
import { ClusterPage } from "./cluster/cluster-page.tsx";
import { GroupsPage } from "./groups/groups-page.tsx";
import { HistoryPage } from "./history/history-page.tsx";
import { OwnershipPage } from "./ownership/ownership-page.tsx";
import { useSession } from "./session.ts";
import { useLive } from "./shared/live.tsx";
import { type PageProps, useRoute } from "./shared/page.ts";
import { TokensPage } from "./tokens/tokens-page.tsx";
import { UsagePage } from "./usage/usage-page.tsx";

const pages: { title: string; scope: Scope; Content: FunctionComponent<PageProps> }[] = [
  { title: "Cluster", scope: "administration:read", Content: ClusterPage },
  { title: "Checks", scope: "administration:read", Content: ChecksPage },
  { title: "History", scope: "administration:read", Content: HistoryPage },
  { title: "Ownership", scope: "ownership:read", Content: OwnershipPage },
  { title: "Groups", scope: "ownership:read", Content: GroupsPage },
  { title: "Usage", scope: "administration:read", Content: UsagePage },
  { title: "Tokens", scope: "administration:write", Content: TokensPage },
];

export function Shell({ onSignOut }: { onSignOut(): void }): VNode {
  const { caller, membership, may } = useSession();
  const { name, query } = useRoute();
  // Any token may ask who it is, which shows whether it still holds and whether the authority runs.
  const status = useLive("status", (options) =>
    may("administration:read")
      ? membership.getStatus({}, options)
      : membership.getCaller({}, options).then(() => undefined),
  );
  const allowed = pages.filter(({ scope }) => may(scope));
  const page = allowed.find(({ title }) => title.toLowerCase() === name) ?? allowed[0];
  const trouble = status.failure ? "Out of date" : status.value?.quorumLost && "Quorum lost";
  const title = [trouble, page?.title, "Quorate"].filter(Boolean).join(" · ");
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
            <a key={each.title} href={`#${each.title.toLowerCase()}`} aria-current={each === page ? "page" : undefined}>
              {each.title}
            </a>
          ))}
        </nav>
        <span class="caller">
          <bdi>{caller.name}</bdi>
          {!may("administration:write") && <span class="tag">read-only</span>}
          <button class="plain" type="button" onClick={onSignOut}>
            Sign out
          </button>
        </span>
      </header>
      <main>
        {page !== pages[0] || !status.value ? <h1 class="unseen">{page?.title ?? "Quorate"}</h1> : null}
        <Alarm status={status} />
        <ChangeHost status={status}>
          {page ? (
            <div key={page.title} class={status.failure ? "stack outdated" : "stack"}>
              <page.Content status={status.value} query={query} />
            </div>
          ) : (
            <p class="notice">
              This token can read nothing here. It needs the scope <code>administration:read</code> or{" "}
              <code>ownership:read</code>.
            </p>
          )}
        </ChangeHost>
      </main>
    </>
  );
}
