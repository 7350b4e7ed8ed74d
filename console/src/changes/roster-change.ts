import { InvalidInput } from "@quorate/policy/input";
import { maxRosterFileBytes, parseRosterFile } from "@quorate/policy/roster-file";
import type { Change } from "./change.ts";

export const applyRoster: Change = {
  verb: "Apply",
  title: "Apply a roster file",
  about: "The preview shows each step of a safe way to the declared roster.",
  fields: [
    { name: "file", label: "Roster file", hint: "YAML or JSON.", type: "lines", required: true, verbatim: true },
    { name: "prune", label: "Remove the members that it omits", type: "checkbox" },
  ],
  async send({ membership }, { file = "", prune }, terms) {
    if (file.length > maxRosterFileBytes)
      throw new InvalidInput(`A roster file is at most ${maxRosterFileBytes / 1024} KiB.`);
    return membership.applyRoster({ roster: parseRosterFile(file, "The file"), prune: Boolean(prune), ...terms });
  },
};
