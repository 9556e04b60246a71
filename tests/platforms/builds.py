"""Configures, compiles and runs Karst for one system, compiler and optimisation level."""

import os
import shlex
import subprocess
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parents[2]
HOME = ROOT / "build-platforms"
JOBS = len(os.sched_getaffinity(0))

# ./dev makes these two.
SYSROOT = HOME / "arm64"
WINDOWS_LIBRARIES = ROOT / "build-godot/windows-libraries/installed"

WINE = {
    "WINEPREFIX": str(HOME / "wine"),
    "WINEDEBUG": "-all",
    "WINEDLLOVERRIDES": "mscoree,mshtml,winemenubuilder.exe=",
    "LC_ALL": "C.UTF-8",
}


@dataclass(frozen=True)
class System:
    name: str
    kernels: tuple[str, ...]  # Values of KARST_SIMD.
    compilers: dict[str, str]  # Their commands, unless the toolchain file names them.
    options: tuple[str, ...] = ()
    launcher: tuple[str, ...] = ()
    suffix: str = ""


X86_KERNELS = ("none", "avx2", "avx512")
LINUX = System("Linux x86-64", X86_KERNELS, {"gcc": "gcc", "clang": "clang"})
ARM = System(
    "Linux aarch64",
    ("none",),
    {"clang": "clang"},
    (f"--toolchain={ROOT}/cmake/toolchains/aarch64.cmake", f"-DCMAKE_SYSROOT={SYSROOT}"),
    ("qemu-aarch64", "-L", str(SYSROOT)),
)
WINDOWS = System(
    "Windows x86-64",
    X86_KERNELS,
    {},
    (
        f"--toolchain={ROOT}/cmake/toolchains/windows.cmake",
        f"-DCMAKE_PREFIX_PATH={WINDOWS_LIBRARIES}",
    ),
    ("wine",),
    ".exe",
)

# The libraries beyond karst::world, karst::net and karst::logic. All three make the sandbox.
EVERY_PART = ("RENDER", "UDP", "AUDIO")


@dataclass(frozen=True)
class Build:
    system: System
    compiler: str
    level: int  # 0 or 3.
    parts: tuple[str, ...] = ()
    shared_folder: str | None = None  # That another command builds in, with the same flags.

    @property
    def name(self) -> str:
        return f"{self.system.name} {self.compiler} o{self.level}".lower().replace(" ", "-")

    @property
    def folder(self) -> Path:
        return ROOT / self.shared_folder if self.shared_folder else HOME / self.name

    def options(self) -> Iterator[str]:
        yield from self.system.options
        if self.compiler in self.system.compilers and not self.shared_folder:
            yield f"-DCMAKE_C_COMPILER={self.system.compilers[self.compiler]}"
        if self.level == 0:
            yield from ["-DCMAKE_BUILD_TYPE=Debug", "-DCMAKE_C_FLAGS_DEBUG=-O0"]
        else:
            yield "-DCMAKE_BUILD_TYPE=Release"
        yield from ["-DKARST_BUILD_APPS=ON", "-DKARST_BUILD_TESTS=ON"]
        for part in EVERY_PART:
            yield f"-DKARST_BUILD_{part}={'ON' if part in self.parts else 'OFF'}"
        yield from shlex.split(os.environ.get("KARST_CMAKE_OPTIONS", ""))

    def compile(self, targets: Iterable[str]) -> bool:
        environment = {"CMAKE_GENERATOR": "Ninja"} | dict(os.environ)
        if self.system is not LINUX:
            environment.pop("LDFLAGS", None)  # They are for this system's linker.
        commands = [
            ["cmake", "-S", str(ROOT), "-B", str(self.folder), *self.options()],
            ["cmake", "--build", str(self.folder), f"--parallel={JOBS}", "--target", *targets],
        ]
        for command in commands:
            run = subprocess.run(
                command, env=environment, stdout=subprocess.PIPE, stderr=subprocess.STDOUT
            )
            if run.returncode != 0:
                sys.stderr.buffer.write(run.stdout)
                return False
        return True

    def run(
        self, program: str, *arguments: str, variables: dict[str, str], **options: Any
    ) -> subprocess.CompletedProcess[bytes]:
        """Runs a program of the build, such as bin/karst. Options go to subprocess.run."""
        path = f"{self.folder / program}{self.system.suffix}"
        environment = os.environ | (WINE if self.system is WINDOWS else {}) | variables
        command = [*self.system.launcher, path, *arguments]
        return subprocess.run(command, env=environment, capture_output=True, **options)


@contextmanager
def running(system: System) -> Iterator[None]:
    """Keeps wine's services up, which would start with each program and hold on to its pipes."""

    def quietly(*command: str) -> None:
        nowhere = subprocess.DEVNULL
        subprocess.run(command, env=os.environ | WINE, stdout=nowhere, stderr=nowhere)

    if system is not WINDOWS:
        yield
        return
    Path(WINE["WINEPREFIX"]).mkdir(parents=True, exist_ok=True)
    quietly("wineserver", "--persistent")
    try:
        quietly("wine", "wineboot")
        yield
    finally:
        quietly("wineserver", "--kill")
        quietly("wineserver", "--wait")
