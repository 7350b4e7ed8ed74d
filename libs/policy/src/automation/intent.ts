import type { Step } from "../step.ts";

/** What one kind of automation makes of a view. `words` go into a status, so they hold no figure that keeps moving. */
export type Intent =
  | {
      readonly kind: "act";
      readonly words: string;
      readonly command: string;
      readonly target: string;
      readonly step: Step;
    }
  /** It goes on by itself once something has come about. */
  | { readonly kind: "wait"; readonly words: string }
  /** It needs an operator. */
  | { readonly kind: "blocked"; readonly words: string };

export function act(command: string, target: string, step: Step, words: string): Intent {
  return { kind: "act", command, target, step, words };
}

export function wait(words: string): Intent {
  return { kind: "wait", words };
}

export function blocked(words: string): Intent {
  return { kind: "blocked", words };
}
