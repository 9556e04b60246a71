#!/usr/bin/env bash
# Unpacks another processor's packages of this system's Debian suite, as a sysroot to compile against
# and to run on. Nothing is installed on the system. A folder that has these packages is kept.
set -euo pipefail

if (($# < 3)); then
    echo "Usage: tools/debian-sysroot.sh ARCHITECTURE FOLDER PACKAGE..." >&2
    echo "Example: tools/debian-sysroot.sh arm64 build-platforms/arm64 libc6-dev" >&2
    exit 2
fi
folder=$(realpath -m "$2")
contents="$1 ${*:3}"
[[ ! -f $folder/contents || $(<"$folder/contents") != "$contents" ]] || exit 0

# shellcheck source=tools/private-apt.sh
source "$(dirname "${BASH_SOURCE[0]}")/private-apt.sh"
open_private_apt deb "$(this_suite)" "$1"
mkdir -p "$folder"
unpack_packages "$folder" "${@:3}"

# From Debian 13 on, packages count on this link.
[[ -e $folder/lib ]] || ln -s usr/lib "$folder/lib"
# An absolute link would lead out of the folder.
find "$folder" -type l -lname '/*' -print0 | while IFS= read -r -d '' link; do
    ln -sfnr "$folder$(readlink "$link")" "$link"
done
echo "$contents" >"$folder/contents"
