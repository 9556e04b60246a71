"""Writes the manual's blocks as files for the C harnesses to include: splice.py FOLDER"""

import shutil
import sys
from pathlib import Path

from pages import spliced_blocks


def main(folder: Path) -> None:
    shutil.rmtree(folder, ignore_errors=True)  # A block that has gone must not compile.
    for include, block in spliced_blocks().items():
        path = folder / include
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(f'#line {block.line} "{block.page}"\n{block.code}', encoding="utf-8")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
