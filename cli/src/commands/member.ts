import { durationFromMs } from "@bufbuild/protobuf/wkt";
import {
  AddMemberResponseSchema,
  DemoteMemberResponseSchema,
  MaintainMemberResponseSchema,
  PromoteMemberResponseSchema,
  RemoveMemberResponseSchema,
  ReplaceMemberResponseSchema,
  ReseatMemberResponseSchema,
  ResumeMemberResponseSchema,
  UpdateMemberResponseSchema,
} from "@quorate/api/v1/membership";
import { type Command, Option } from "commander";
import { type ChangeFlags, changeCommand, runChange } from "../roster/change.ts";
import { parseDuration, UsageError } from "../shared/index.ts";

interface Flags extends ChangeFlags {
  address?: string;
  zone?: string;
  controlEndpoint?: string;
  hold?: boolean;
  neverLead?: boolean;
  belowTarget?: boolean;
  keysTo?: string;
}

export function addMemberCommand(parent: Command): void {
  const member = parent.command("member").description("change the roster");
  function define(usage: string, description: string, ...options: Option[]): Command {
    const command = member.command(usage).description(description);
    for (const option of options) command.addOption(option);
    return changeCommand(command);
  }
  const address = new Option("--address <host:port>", "where its peers now reach it");
  const place = [
    new Option("--zone <zone>", "the zone that it runs in"),
    new Option("--control-endpoint <url>", "the URL of its authority, published to clients"),
  ];
  const hold = new Option("--hold", "keep automatic promotion away from it");
  const release = new Option("--no-hold", "let it be promoted automatically");
  const neverLead = new Option("--never-lead", "as a voter it holds the log and votes, and does not stay leader");
  const mayLead = new Option("--no-never-lead", "let it lead");
  const duration = new Option("--for <duration>", "how long, up to 7d").argParser(parseDuration).makeOptionMandatory();
  const belowTarget = new Option("--below-target", "go ahead although fewer voters than the target remain");
  const keysTo = new Option("--keys-to <name>", "the member that inherits its keys");
  const marks = [hold, release, neverLead, mayLead];

  define("add <name> <host:port>", "admit a learner", ...place, hold, neverLead).action(add);
  define("promote <name>", "make a learner a voter, once it has caught up").action(promote);
  define("demote <name>", "make a voter a held learner", belowTarget).action(demote);
  define("remove <name>", "drop a voter or a learner for good", belowTarget, keysTo).action(remove);
  define("replace <old> <new> [host:port]", "swap a voter for a new one, in one step", ...place, neverLead).action(
    replace,
  );
  define("update <name>", "change its address, zone, endpoint or marks", address, ...place, ...marks).action(update);
  define("reseat <name>", "bring back a member that lost its disk", address).action(reseat);
  define("maintain <name>", "get ready for it to be down, if the quorum can spare it", duration).action(maintain);
  define("resume <name>", "end its maintenance early").action(resume);
}

function add(name: string, address: string, flags: Flags): Promise<void> {
  const { zone, controlEndpoint, hold, neverLead } = flags;
  return runChange(flags, {
    response: AddMemberResponseSchema,
    send: ({ membership }, common, options) =>
      membership.addMember({ ...common, name, address, zone, controlEndpoint, hold, neverLead }, options),
  });
}

function promote(name: string, flags: Flags): Promise<void> {
  return runChange(flags, {
    response: PromoteMemberResponseSchema,
    send: ({ membership }, common, options) => membership.promoteMember({ ...common, name }, options),
    learners: [name],
  });
}

function demote(name: string, flags: Flags): Promise<void> {
  return runChange(flags, {
    response: DemoteMemberResponseSchema,
    send: ({ membership }, common, options) =>
      membership.demoteMember({ ...common, name, belowTarget: flags.belowTarget }, options),
  });
}

function remove(name: string, flags: Flags): Promise<void> {
  const { belowTarget, keysTo } = flags;
  return runChange(flags, {
    response: RemoveMemberResponseSchema,
    send: ({ membership }, common, options) =>
      membership.removeMember({ ...common, name, belowTarget, keysTo }, options),
  });
}

function replace(oldName: string, newName: string, address: string | undefined, flags: Flags): Promise<void> {
  const { zone, controlEndpoint, neverLead } = flags;
  const fields = { oldName, newName, address, zone, controlEndpoint, neverLead };
  return runChange(flags, {
    response: ReplaceMemberResponseSchema,
    send: ({ membership }, common, options) => membership.replaceMember({ ...common, ...fields }, options),
    learners: [newName],
  });
}

function update(name: string, flags: Flags): Promise<void> {
  const { address, zone, controlEndpoint, hold, neverLead } = flags;
  const fields = { address, zone, controlEndpoint, hold, neverLead };
  if (Object.values(fields).every((value) => value === undefined)) {
    throw new UsageError(
      "give at least one of --address, --zone, --control-endpoint, --[no-]hold and --[no-]never-lead",
    );
  }
  return runChange(flags, {
    response: UpdateMemberResponseSchema,
    send: ({ membership }, common, options) => membership.updateMember({ ...common, name, ...fields }, options),
  });
}

function reseat(name: string, flags: Flags): Promise<void> {
  return runChange(flags, {
    response: ReseatMemberResponseSchema,
    send: ({ membership }, common, options) =>
      membership.reseatMember({ ...common, name, address: flags.address }, options),
    learners: [name],
  });
}

function maintain(name: string, flags: Flags & { for: number }): Promise<void> {
  return runChange(flags, {
    response: MaintainMemberResponseSchema,
    send: ({ membership }, common, options) =>
      membership.maintainMember({ ...common, name, duration: durationFromMs(flags.for) }, options),
  });
}

function resume(name: string, flags: Flags): Promise<void> {
  return runChange(flags, {
    response: ResumeMemberResponseSchema,
    send: ({ membership }, common, options) => membership.resumeMember({ ...common, name }, options),
  });
}
