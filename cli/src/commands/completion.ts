import { Argument, type Command } from "commander";

/** A command as it is typed after `quorate`, with a space before each word, and what may follow it. */
type Level = readonly [path: string, words: string];

const scripts = { bash, zsh, fish };

export function addCompletionCommand(program: Command): void {
  program
    .command("completion")
    .description("print a script that completes commands and flags")
    .addArgument(new Argument("<shell>").choices(Object.keys(scripts)))
    .addHelpText("after", "\nExamples:\n  source <(quorate completion bash)\n  quorate completion fish | source")
    .action((shell: keyof typeof scripts) => void process.stdout.write(scripts[shell](levelsOf(program, ""))));
}

/** A flag with fixed choices is a level too. Every word here is the program's own, so none needs quoting. */
function levelsOf(command: Command, path: string): Level[] {
  const words = [
    ...command.commands.map((each) => each.name()),
    ...command.registeredArguments.flatMap(({ argChoices }) => argChoices ?? []),
    ...command.options.flatMap(({ long, hidden }) => (hidden || !long ? [] : long)),
    "--help",
  ];
  return [
    [path, words.join(" ")],
    ...command.options.flatMap(({ long, argChoices }): Level[] =>
      argChoices ? [[`${path} ${long}`, argChoices.join(" ")]] : [],
    ),
    ...command.commands.flatMap((each) => levelsOf(each, `${path} ${each.name()}`)),
  ];
}

/** Defines `_quorate_words`, which prints what may follow the words that it is given. Bash and zsh both read it. */
function lookup(levels: readonly Level[]): string {
  return `_quorate_level() {
  case "$1" in
${levels.map(([path, words]) => `    "${path}") printf '%s\\n' ${words} ;;`).join("\n")}
    *) return 1 ;;
  esac
}
_quorate_words() {
  local level="" word=""
  for word in "$@"; do
    [[ $word != -* ]] && _quorate_level "$level $word" >/dev/null && level="$level $word"
  done
  _quorate_level "$level $word" || _quorate_level "$level"
}
`;
}

function bash(levels: readonly Level[]): string {
  return `${lookup(levels)}_quorate() {
  COMPREPLY=($(compgen -W "$(_quorate_words "\${COMP_WORDS[@]:1:COMP_CWORD-1}")" -- "\${COMP_WORDS[COMP_CWORD]}"))
}
complete -o default -F _quorate quorate
`;
}

function zsh(levels: readonly Level[]): string {
  return `#compdef quorate
${lookup(levels)}_quorate() {
  compadd -- $(_quorate_words "\${(@)words[2,CURRENT-1]}") || _files
}
if [[ $funcstack[1] == _quorate ]]; then _quorate; else compdef _quorate quorate; fi
`;
}

function fish(levels: readonly Level[]): string {
  return `function __quorate_level
  switch "$argv[1]"
${levels.map(([path, words]) => `    case "${path}"; printf '%s\\n' ${words}`).join("\n")}
    case '*'; return 1
  end
end
function __quorate_words
  set -l level ""
  set -l typed (commandline -opc)[2..]
  for word in $typed
    not string match -q -- '-*' $word; and __quorate_level "$level $word" >/dev/null; and set level "$level $word"
  end
  __quorate_level "$level $typed[-1]"; or __quorate_level "$level"
end
complete -c quorate -a '(__quorate_words)'
`;
}
