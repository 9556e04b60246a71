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

# Unpacks what it can of the missing packages, and leaves the rest in that list.
fetch_missing() {
    local package download failed=()
    for package in "${missing[@]}"; do
        download=$(mktemp -d -p "$apt")
        chmod 777 "$download"
        if (cd "$download" && private_apt source --download-only "$package"); then
            # apt has checked the files against the suite's signed lists.
            dpkg-source -q --no-check --no-copy -x "$download"/*.dsc "$download/tree"
            mv "$download/tree" "$folder/$package"
        else
            failed+=("$package")
        fi
    done
    missing=("${failed[@]}")
}

fetch_missing
# A mirror may list a version whose files are only among the security updates.
security=$(find_security_mirror)
if ((${#missing[@]} > 0)) && [[ -n $security ]]; then
    echo "Looking in $(this_suite)-security for ${missing[*]}" >&2
    use_repository deb-src "$security" "$(this_suite)-security"
    fetch_missing
fi
if ((${#missing[@]} > 0)); then
    echo "Could not fetch the sources of ${missing[*]}" >&2
    exit 1
fi
