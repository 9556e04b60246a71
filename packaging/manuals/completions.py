"""Writes a program's completion for bash, zsh and fish."""

import re
from collections.abc import Iterator
from shlex import quote

from program_help import STANDARD, Argument, Help


def function_name(program: Help) -> str:
    return "_" + program.name.replace("-", "_")


def indented(lines: Iterator[str], depth: int) -> str:
    return "\n".join("    " * depth + line for line in lines)


# Bash ---------------------------------------------------------------------------------------------

BASH = """\
# Completion of {name} for bash, with bash-completion.

# Describes $1 of the command $2. $1 is an option, the number of an operand, or - for the options.
{function}_describe() {{
    takes=0 offers='' files=''
    case "$2 $1" in
{cases}
    esac
}}

{function}() {{
    local cur prev words cword split takes offers files
    _init_completion -s -n : || return
    local has_commands={has_commands} command='' subject='' owed=0 operands=0 word
    for word in "${{words[@]:1:cword-1}}"; do
        if ((owed > 0)); then
            owed=$((owed - 1))
        elif [[ $word == -[!0-9]* ]]; then
            subject=$word
            {function}_describe "$word" "$command"
            owed=$takes
        elif $has_commands && [[ -z $command ]]; then
            command=$word
        else
            operands=$((operands + 1))
        fi
    done
    if $split; then
        subject=$prev
    elif ((owed == 0)) && [[ $cur == -* ]]; then
        subject=-
    elif ((owed == 0)); then
        subject=$operands
    fi
    {function}_describe "$subject" "$command"
    mapfile -t COMPREPLY < <(compgen -W "$offers" -- "$cur")
    [[ -z $files ]] || _filedir
    __ltrim_colon_completions "$cur"
}}
complete -F {function} {name}
"""


def bash_case(command: str, subjects: list[str], takes: int, words: list[str], files: bool) -> str:
    pattern = " | ".join(quote(f"{command} {subject}") for subject in subjects)
    offers = f" offers={quote(' '.join(words))}" if words else ""
    return f"{pattern}) takes={takes}{offers}{' files=1' if files else ''} ;;"


def bash_cases(about: Help, command: str = "") -> Iterator[str]:
    names = [name for option in about.options + STANDARD for name in option.names]
    yield bash_case(command, ["-"], 0, names, False)
    for number, operand in enumerate(about.operands):
        yield bash_case(command, [str(number)], 0, operand.words, operand.is_path)
    for option in about.options:
        if option.values:
            yield bash_case(command, option.names, len(option.values), option.words, option.is_path)
    if about.commands:
        yield bash_case("", ["0"], 0, [each.word for each in about.commands], False)
        yield bash_case("", ["--threads"], 1, [], False)  # It may come before the command.
    for each in about.commands:
        yield from bash_cases(each, each.word)


def bash(program: Help) -> str:
    return BASH.format(
        name=program.name,
        function=function_name(program),
        has_commands=str(bool(program.commands)).lower(),
        cases=indented(bash_cases(program), 1),
    )


# Zsh ----------------------------------------------------------------------------------------------

ZSH_COMMANDS = """\
local curcontext=$curcontext state state_descr line
local -A opt_args
local -a commands=(
{commands}
)
_arguments -C {options} '!--threads=:N' '1: :{{_describe command commands}}' '*:: :->rest' && return
[[ $state == rest ]] || return
case $words[1] in
{cases}
esac"""


def zsh_escaped(text: str) -> str:
    return re.sub(r"([\\\[\]:])", r"\\\1", text)


def zsh_values(argument: Argument) -> str:
    words = zsh_escaped(" ".join(argument.words))
    action = " "
    if argument.is_path:
        action = f"{{compadd {words}; _files}}" if words else "_files"
    elif words:
        action = f"({words})"
    return "".join(f":{zsh_escaped(value)}:{action}" for value in argument.values)


def zsh_specs(about: Help) -> Iterator[str]:
    for option in about.options + STANDARD:
        for name in option.names:
            spelling = name + ("=" if option.values else "")
            rest = f"[{zsh_escaped(option.help)}]{zsh_values(option)}"
            yield quote(f"({' '.join(option.names)}){spelling}{rest}")
    for number, operand in enumerate(about.operands, 1):
        yield quote(f"{number}{zsh_values(operand)}")


def zsh_arguments(about: Help) -> str:
    return " \\\n    ".join(["_arguments -S", *zsh_specs(about)])


def zsh(program: Help) -> str:
    body = zsh_arguments(program)
    if program.commands:
        body = ZSH_COMMANDS.format(
            commands=indented((quote(f"{c.word}:{c.summary}") for c in program.commands), 1),
            options=" ".join(zsh_specs(program)),
            cases="\n".join(f"{c.word}) {zsh_arguments(c)} ;;" for c in program.commands),
        )
    return f"#compdef {program.name}\n{body}\n"


# Fish ---------------------------------------------------------------------------------------------

FISH = """\
# Completion of {name} for fish.

# Whether the first word that is no option, nor the number of --threads, is $argv[1].
function _{function}_command_is
    set -l words (commandline -opc | string match -rv '^(-|[0-9]+$)')
    test "$words[2]" = "$argv[1]"
end

"""


def fish_quoted(text: str) -> str:
    return "'" + text.replace("\\", "\\\\").replace("'", "\\'") + "'"


def fish_offers(argument: Argument) -> str:
    words = f" -a {fish_quoted(' '.join(argument.words))}" if argument.words else ""
    return (" -F" if argument.is_path else " -f") + words


def fish_lines(about: Help, start: str) -> Iterator[str]:
    for operand in about.operands:
        yield start + fish_offers(operand)
    for option in about.options + STANDARD:
        names = (f" -l {n[2:]}" if n.startswith("--") else f" -s {n[1:]}" for n in option.names)
        value = " -r" + fish_offers(option) if option.values else ""
        yield f"{start}{''.join(names)}{value} -d {fish_quoted(option.help)}"


def fish(program: Help) -> str:
    start = f"complete -c {program.name}"
    if not program.commands:
        return "\n".join(fish_lines(program, start)) + "\n"
    test = f"_{function_name(program)}_command_is"
    lines = [*fish_lines(program, f"{start} -n {test}")]
    for command in program.commands:
        lines.append(f"{start} -n {test} -f -a {command.word} -d {fish_quoted(command.summary)}")
        lines += fish_lines(command, f"{start} -n '{test} {command.word}'")
    head = FISH.format(name=program.name, function=function_name(program))
    return head + "\n".join(lines) + "\n"
