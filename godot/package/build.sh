#!/usr/bin/env bash
# Builds the addon's library for one system, with all that it needs linked in, in FOLDER/SYSTEM.
set -euo pipefail

if (($# < 2)) || [[ $2 != linux && $2 != windows ]]; then
    echo "Usage: godot/package/build.sh FOLDER linux|windows [CMAKE_OPTION...]" >&2
    exit 2
fi
root=$(cd "$(dirname "${BASH_SOURCE[0]}")/../.." && pwd)
"$root/tools/static-libraries/build.sh" "$1" "$2"
build=$(realpath -m "$1/$2")
prefix=$build-libraries/installed
options=(--log-level=WARNING -DCMAKE_PREFIX_PATH="$prefix")
if [[ $2 == windows ]]; then
    options+=(--toolchain "$root/cmake/toolchains/windows.cmake")
    unset LDFLAGS # They are for this system's linker.
fi
shift 2

export PKG_CONFIG_LIBDIR=$prefix/lib/pkgconfig
cmake -S "$root" -B "$build" "${options[@]}" -DCMAKE_BUILD_TYPE=Release -DKARST_BUILD_RENDER=OFF \
    -DKARST_BUILD_AUDIO=OFF -DKARST_BUILD_UDP=OFF -DKARST_BUILD_APPS=OFF -DKARST_BUILD_TESTS=OFF -DKARST_GODOT="$root/build-tools/godot/bin/godot" \
    -DCMAKE_MODULE_LINKER_FLAGS=-s "$@" >/dev/null
cmake --build "$build" --target karst_addon karst_godot_probe
