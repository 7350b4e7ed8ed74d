import type { GetStatusResponse } from "@quorate/api/v1/membership";
import type { VNode } from "preact";
import type { Change } from "../changes/change.ts";
import { ChangeButton } from "../changes/change-host.tsx";
import { useSession } from "../session.ts";
import { type Column, Table } from "../shared/table.tsx";

interface Service {
  readonly name: string;
  readonly softwareVersion: string;
  readonly maxClusterVersion: number;
}

const columns: Column<Service>[] = [
  { title: "Service", cell: ({ name }) => name },
  { title: "Software", cell: ({ softwareVersion }) => softwareVersion || "not known" },
  { title: "Highest cluster version", cell: ({ maxClusterVersion }) => maxClusterVersion || "not known" },
];

const finishUpgrade: Change = {
  verb: "Finish",
  title: "Finish the upgrade",
  about: "The cluster version rises to the newest that every service supports.",
  fields: [],
  besideRoster: true,
  send: ({ membership }, _, terms) => membership.finishUpgrade(terms),
};

export function Versions({ status }: { status: GetStatusResponse }): VNode {
  const { may } = useSession();
  const services = [
    ...status.members.map((member) => ({ ...member, name: `node ${member.name}` })),
    ...status.services.map((service) => ({ ...service, name: `${service.role} at ${service.host}` })),
  ];
  return (
    <section>
      <header class="heading">
        <h2>Versions</h2>
        <span class="quiet">The cluster is at version {status.clusterVersion}.</span>
      </header>
      <div class="stack tight">
        {status.upgradePending && (
          <div class="notice warn">
            <p>Every service supports a higher cluster version. Finish once you are sure that you will not go back.</p>
            {may("administration:write") && <ChangeButton change={finishUpgrade} />}
          </div>
        )}
        <Table label="Versions" columns={columns} items={services} empty="No service has answered." />
      </div>
    </section>
  );
}
