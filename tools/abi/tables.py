"""Tables of names and values, in which all but the C types are recorded."""

import operator
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

Table = dict[str, str]


@dataclass(frozen=True)
class Form:
    """What a table holds, and which changes of a value its users survive."""

    subject: str
    keeps: Callable[[str, str], bool] = operator.eq


def read_table(path: Path) -> Table:
    lines = path.read_text(encoding="utf-8").splitlines()
    return dict(line.split(" ", 1) for line in lines if not line.startswith("#"))


def write_table(path: Path, table: Table, form: Form) -> None:
    lines = [f"# {form.subject}. `./dev abi record` writes this."]
    lines += [f"{name} {table[name]}" for name in sorted(table)]
    path.write_text("\n".join(lines) + "\n", encoding="utf-8")


def table_breaks(old: Table, new: Table, form: Form) -> Iterator[str]:
    for name, value in old.items():
        if name not in new:
            yield f"{name} is gone"
        elif not form.keeps(value, new[name]):
            yield f"{name} was {value}, and is now {new[name]}"
