import { type Command, Option } from "commander";
import { parseInteger, print } from "../shared/index.ts";

interface RenewOptions {
  newCa?: boolean;
  retireOldCa?: boolean;
  days?: number;
}

export function addCertCommand(parent: Command): void {
  parent
    .command("cert")
    .description("manage the certificates between services")
    .command("renew")
    .description("give every role a new key and certificate; running services reload them")
    .argument("<dir>", 'the directory that "quorate init" wrote')
    .option("--new-ca", "also replace the CA; the old one stays trusted until it is retired")
    .addOption(
      new Option("--retire-old-ca", "stop trusting earlier CAs, once every host has the new one").conflicts("newCa"),
    )
    .option("--days <days>", "how long the certificates last (default: 365)", parseInteger(1, 3650))
    .action(async (directory: string, options: RenewOptions) => {
      const { defaultCertificateDays, renewCredentials } = await import("@quorate/runtime/credential-directory");
      const days = options.days ?? defaultCertificateDays;
      const ca = options.newCa ? "new" : options.retireOldCa ? "retire" : "same";
      const earlier = await renewCredentials(directory, { ca, days });
      print(
        `Renewed the node, authority and audit certificates for ${days} days${ca === "new" ? ", under a new CA" : ""}.`,
        "Copy each role's ca.crt, tls.key and tls.crt to its hosts, in any order. No restart is needed.",
      );
      if (earlier > 0) {
        print(
          `The old CA is still trusted. Once every host has these files: quorate cert renew ${directory} --retire-old-ca`,
        );
      }
    });
}
