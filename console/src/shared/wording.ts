const memberButtons = { update: "Edit", reseat: "Reseat", replace: "Replace", resume: "Resume" };

/** The services name commands and flags. These are the console's controls for them. */
const controls: readonly (readonly [RegExp, string])[] = [
  ...Object.entries(memberButtons).map(([command, button]): [RegExp, string] => [
    new RegExp(`\`quorate member ${command}[^\`]*\``, "g"),
    `“${button}” on its card`,
  ]),
  [/pass --below-target/g, "go back and tick “Go ahead if fewer voters than the target remain”"],
  [/with --keys-to/g, "under “Move its keys to”, once you have opened “Remove” again"],
  [/with --address/g, "under “Address”"],
  [/with --no-never-lead/g, "with “Edit” on its card"],
  [/--prune/g, "“Remove the members that it omits”"],
  [/`quorate policy set[^`]*`/g, "“Edit policy”"],
  [/`quorate upgrade finish`/g, "“Finish the upgrade” on the Checks page"],
  [/`quorate doctor`/g, "the Checks page"],
  [/`quorate status`/g, "the Cluster page"],
  [/`quorate lease get`/g, "the Ownership page"],
  [/`quorate token list`/g, "the Tokens page"],
  [/\brun “/g, "use “"],
];

export function inConsoleWords(message: string): string {
  return controls.reduce((text, [command, control]) => text.replace(command, control), message);
}
