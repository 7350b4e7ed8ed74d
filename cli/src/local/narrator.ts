import { CliError, exitStatus, print } from "../shared/index.ts";
import type { LocalCluster } from "./local-cluster.ts";
import type { RunningCommand } from "./run-command.ts";

/** Numbers the steps of the demo, and shows each command that it runs as one would type it. */
export class Narrator {
  #step = 0;

  constructor(
    private readonly cluster: LocalCluster,
    private readonly url: string,
  ) {}

  say(text: string): void {
    print(...(this.#step > 0 ? [""] : []), `${++this.#step}. ${text}`);
  }

  show(lines: string[]): void {
    print("", ...lines.map(indent));
  }

  /** Shows what the command printed, and fails the demo if it ends otherwise than told. */
  async run(line: string, refusal?: string, token = this.cluster.token): Promise<string> {
    this.show([`$ quorate ${line}`]);
    const { status, stdout, stderr } = await this.#spawn(line.split(" "), token);
    print(...`${stderr}${stdout}`.trimEnd().split("\n").map(indent));
    const expected = refusal ? status === exitStatus.failed && stderr.includes(refusal) : status === exitStatus.done;
    if (!expected) throw new CliError(`the demo expected ${refusal ?? "success"} from "quorate ${line}"`);
    return stdout;
  }

  /** Leaves a command running that supervises the shell script in `$work`. */
  start(line: string, work: string): RunningCommand {
    this.show([`$ quorate ${line} -- sh -c "$work" &`]);
    return this.#spawn([...line.split(" "), "--", "sh", "-c", work], this.cluster.token);
  }

  #spawn(args: string[], token: string): RunningCommand {
    return this.cluster.run(args, { env: { QUORATE_URL: this.url, QUORATE_TOKEN: token } });
  }
}

function indent(line: string): string {
  return `   ${line}`.trimEnd();
}
