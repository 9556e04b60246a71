"""Runs a command of the manual so that it ends soon, and meets no server but its page's own.

stand_in.py PROGRAM ARGUMENT...: pictures are small and plain, the sandbox draws one frame, and a
server takes a free port of the loopback address and goes to the background once it is up.
"""

import re
import subprocess
import sys
import time
from pathlib import Path

DEFAULT_PORT = "27450"
PORT_FILE = Path("server.port")
LOG_FILE = Path("server.log")
TRACE_FILE = Path("server.trace")


def put(words: list[str], option: str, value: str) -> None:
    if option in words:
        words[words.index(option) + 1] = value
    else:
        words += [option, value]


def shrink(words: list[str]) -> None:
    put(words, "--size", "64x36")
    put(words, "--frames", "100000" if "--host" in words else "1")
    for option, value in ("--quality", "lowest"), ("--look", "face"):
        if option not in words:
            words += [option, value]


def serve(words: list[str]) -> int:
    put(words, "--port", "0")
    put(words, "--bind", "127.0.0.1")
    LOG_FILE.unlink(missing_ok=True)
    # A sandbox answers nobody while it compiles its shaders, so wait for its first frames.
    frames = 3 if "--host" in words else 0
    TRACE_FILE.write_text("")
    words += ["--trace", str(TRACE_FILE)] if frames else []
    with LOG_FILE.open("w") as log:
        server = subprocess.Popen(words, stdout=log, stderr=log)
    while True:
        listening = re.search(r"on 127\.0\.0\.1:(\d+)\s", LOG_FILE.read_text())
        if listening and TRACE_FILE.read_text().count("\n") >= frames:
            break
        if server.poll() is not None:
            sys.exit(f"the server ended at once: {LOG_FILE.read_text()}")
        time.sleep(0.02)
    PORT_FILE.write_text(listening[1])
    print(LOG_FILE.read_text().replace(listening[1], DEFAULT_PORT))
    return 0


def main(words: list[str]) -> int:
    is_sandbox = words[0] == "karst-sandbox"
    command = "" if is_sandbox else words[1]
    if is_sandbox or command == "render":
        shrink(words)
    if command == "serve" or "--host" in words:
        return serve(words)
    if command == "join" or "--join" in words:
        if not PORT_FILE.exists():
            sys.exit("this page has started no server to join")
        address = 2 if command else words.index("--join") + 1
        words[address] = f"127.0.0.1:{PORT_FILE.read_text()}"
    return subprocess.run(words).returncode


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
