#!/usr/bin/env bash
# Builds Karst's dependencies from Debian's sources, as archives in FOLDER/SYSTEM-libraries/installed.
set -euo pipefail

if (($# != 2)) || [[ $2 != linux && $2 != windows ]]; then
    echo "Usage: tools/static-libraries/build.sh FOLDER linux|windows" >&2
    exit 2
fi
root=$(cd "$(dirname "${BASH_SOURCE[0]}")/../.." && pwd)
sources=$(realpath -m "$1/sources")
build=$(realpath -m "$1/$2-libraries")
packages=(sqlite3 libzstd xxhash zlib libpng1.6 cjson meshoptimizer)
options=(--log-level=WARNING --no-warn-unused-cli)
if [[ $2 == windows ]]; then
    packages+=(cmocka)
    options+=(--toolchain "$root/cmake/toolchains/windows.cmake")
    unset LDFLAGS # They are for this system's linker.
fi

"$root/tools/debian-sources.sh" "$sources" "${packages[@]}"
if [[ ! -f $sources/sqlite3/amalgamation/sqlite3.c ]]; then
    mkdir -p "$sources/sqlite3/amalgamation"
    (cd "$sources/sqlite3/amalgamation" && ../configure --disable-tcl && make sqlite3.c) >/dev/null
fi

cmake -S "$root/tools/static-libraries" -B "$build" "${options[@]}" -DSOURCES="$sources" \
    -DCMAKE_INSTALL_PREFIX="$build/installed" -DCMAKE_INSTALL_MESSAGE=NEVER >/dev/null
cmake --build "$build" --target install
