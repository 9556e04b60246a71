"""Writes a program's man page and completions: write_manuals.py PROGRAM FOLDER"""

import gzip
import os
import sys
import time
from pathlib import Path

from completions import bash, fish, zsh
from man_page import man_page
from program_help import ask, read_help


def generate(path: Path, folder: Path) -> None:
    program = read_help(path)
    version = ask(path, "--version").split()[-1]
    now = int(os.environ.get("SOURCE_DATE_EPOCH", time.time()))
    page = man_page(program, version, time.strftime("%Y-%m-%d", time.gmtime(now)))
    files = {
        f"man/man1/{program.name}.1.gz": gzip.compress(page.encode(), mtime=0),
        f"bash-completion/completions/{program.name}": bash(program).encode(),
        f"zsh/site-functions/_{program.name}": zsh(program).encode(),
        f"fish/vendor_completions.d/{program.name}.fish": fish(program).encode(),
    }
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content)


if __name__ == "__main__":
    generate(Path(sys.argv[1]), Path(sys.argv[2]))
