#!/usr/bin/env bash
# Unpacks source packages of this system's Debian suite, with Debian's patches, as FOLDER/PACKAGE.
# Those that are there already are kept. The system's own package lists do not change.
set -euo pipefail

if (($# < 2)); then
    echo "Usage: tools/debian-sources.sh FOLDER PACKAGE..." >&2
    echo "Example: tools/debian-sources.sh build-godot/sources zlib" >&2
    exit 2
fi
folder=$(realpath -m "$1")
shift
missing=()
for package in "$@"; do
    [[ -d $folder/$package ]] || missing+=("$package")
done
((${#missing[@]} > 0)) || exit 0

# shellcheck source=tools/private-apt.sh
source "$(dirname "${BASH_SOURCE[0]}")/private-apt.sh"
open_private_apt deb-src "$(this_suite)"
mkdir -p "$folder"
for package in "${missing[@]}"; do
    mkdir -m 777 "$apt/$package"
    (cd "$apt/$package" && private_apt source --download-only "$package")
    # apt has checked the files against the suite's signed lists.
    dpkg-source -q --no-check --no-copy -x "$apt/$package"/*.dsc "$apt/$package/tree"
    mv "$apt/$package/tree" "$folder/$package"
done
