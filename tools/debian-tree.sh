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

# The mirror that the system's apt uses, unless DEBIAN_MIRROR names one.
find_mirror() {
    # shellcheck disable=SC2016 # apt expands it.
    local format=(indextargets --format '$(REPO_URI)')
    { apt-get "${format[@]}" 'Label: Debian' && apt-get "${format[@]}" --no-release-info; } |
        grep -v security | sed -n 1p
}

apt=$(mktemp -d)
trap 'rm -rf "$apt"' EXIT
chmod 755 "$apt"
mkdir -p "$apt"/{lists/partial,debs/partial,none} "$folder/bin"
keyring=/usr/share/keyrings/debian-archive-keyring.gpg
echo "deb [signed-by=$keyring] ${DEBIAN_MIRROR:-$(find_mirror)} $suite main" >"$apt/sources.list"
private=(-qq -oDir::Etc::SourceList="$apt/sources.list" -oDir::Etc::SourceParts="$apt/none"
    -oDir::State::Lists="$apt/lists" -oDir::State::status=/dev/null
    -oDir::Cache::archives="$apt/debs" -oDir::Cache::pkgcache= -oDir::Cache::srcpkgcache=)
apt-get "${private[@]}" update
apt-get "${private[@]}" install -y --download-only --no-install-recommends "$@"
for package in "$apt"/debs/*.deb; do
    dpkg -x "$package" "$folder"
done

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
