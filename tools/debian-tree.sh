#!/usr/bin/env bash
# Unpacks packages of another Debian suite, with all that they depend on, into a folder of their own.
# Nothing is installed on the system. FOLDER/run starts any program on that tree's libraries, and
# FOLDER/bin/NAME starts the program of each package NAME.
set -euo pipefail

if (($# < 3)); then
    echo "Usage: tools/debian-tree.sh SUITE FOLDER PACKAGE..." >&2
    echo "Example: tools/debian-tree.sh sid build-tools/godot godot" >&2
    exit 2
fi
suite=$1
folder=$(realpath -m "$2")
shift 2

# shellcheck source=tools/private-apt.sh
source "$(dirname "${BASH_SOURCE[0]}")/private-apt.sh"
open_private_apt deb "$suite"
mkdir -p "$folder/bin"
unpack_packages "$folder" "$@"

# The scripts find the tree from their own place, so it may be moved.
cat >"$folder/run" <<END
#!/bin/sh
lib=\$(dirname "\$0")/usr/lib/$(gcc -dumpmachine)
exec "\$lib"/ld-linux*.so.* --library-path "\$lib:\$lib/pulseaudio" "\$@"
END
chmod +x "$folder/run"
for name in "$@"; do
    [[ -x $folder/usr/bin/$name ]] || continue
    cat >"$folder/bin/$name" <<END
#!/bin/sh
tree=\$(cd "\$(dirname "\$0")/.." && pwd)
exec "\$tree/run" "\$tree/usr/bin/$name" "\$@"
END
    chmod +x "$folder/bin/$name"
done
