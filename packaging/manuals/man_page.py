"""Writes a program's man page."""

from collections.abc import Iterator

from program_help import STANDARD, Argument, Help

TITLES = {
    "karst": "make, edit, mesh, render and serve voxel worlds",
    "karst-sandbox": "walk, fly and dig in a voxel world",
}

STATUSES = {"0": "Success", "1": "Bad input, or a failure", "2": "Wrong usage"}

ENVIRONMENT = {
    "KARST_KEY": "The join key, unless --key gives one",
    "KARST_SIMD": "Caps the instruction set at none, avx2 or avx512. Results are the same on each",
    "KARST_WASMTIME": "The path of wasmtime's C library, which runs modules of game logic",
}


def escaped(text: str) -> str:
    text = text.replace("\\", r"\e").replace("-", r"\-").replace("'", r"\(aq").replace("^", r"\(ha")
    text = "".join(letter if letter.isascii() else rf"\[u{ord(letter):04X}]" for letter in text)
    return "\n".join(rf"\&{line}" if line.startswith(".") else line for line in text.splitlines())


def entry(tag: str, text: str) -> str:
    return f".TP\n{tag}\n{escaped(text.removesuffix('.'))}."


def bold(text: str) -> str:
    return rf"\fB{escaped(text)}\fR"


def argument_entry(argument: Argument) -> str:
    names = ", ".join(map(bold, argument.names))
    values = "".join(rf" \fI{escaped(value)}\fR" for value in argument.values)
    return entry((names + values).strip(), argument.help)


def synopsis(about: Help) -> str:
    return f"{bold(about.name)} {escaped(about.usage)}"


def paragraphs(texts: list[str]) -> str:
    return "\n.PP\n".join(map(escaped, texts))


def examples(about: Help) -> str:
    return "\n".join([".EX", *map(escaped, about.examples), ".EE"])


def command_section(command: Help, said: list[str]) -> Iterator[str]:
    """Leaves out the details that the page has already."""
    yield f".SS {escaped(command.name)}\n{synopsis(command)}\n.PP\n{escaped(command.summary)}."
    yield from map(argument_entry, command.arguments)
    for detail in command.details:
        for known in said:
            detail = detail.replace(known, "").strip("\n")
        if detail:
            yield f".PP\n{escaped(detail)}"
    yield f".PP\nFor example:\n.IP\n{examples(command)}"


def sections(program: Help, version: str, date: str) -> Iterator[str]:
    yield f'.TH {escaped(program.name.upper())} 1 {date} "Karst {version}" "Karst Manual"'
    yield ".nh\n.ad l"  # No hyphens and no stretched spaces.
    yield f".SH NAME\n{escaped(program.name)} \\- {TITLES[program.name]}"
    yield f".SH SYNOPSIS\n{synopsis(program)}"
    summary = [f"{program.summary}."] if program.summary else []
    yield f".SH DESCRIPTION\n{paragraphs(summary + program.details)}"
    yield ".SH OPTIONS"
    yield from map(argument_entry, program.arguments + STANDARD)
    if program.commands:
        yield ".SH COMMANDS"
    for command in program.commands:
        yield from command_section(command, program.details)
    yield ".SH ENVIRONMENT"
    yield from (entry(bold(name), text) for name, text in ENVIRONMENT.items())
    yield ".SH EXIT STATUS"
    yield from (entry(bold(status), text) for status, text in STATUSES.items())
    yield f".SH EXAMPLES\n{examples(program)}"
    yield ".SH SEE ALSO"
    yield from (f".BR {escaped(name)} (1)" for name in TITLES if name != program.name)
    yield ".PP\nThe whole manual is in\n.I share/doc/karst\nunder the program's prefix."


def man_page(program: Help, version: str, date: str) -> str:
    return "\n".join(sections(program, version, date)) + "\n"
