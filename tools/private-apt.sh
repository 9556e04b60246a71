# shellcheck shell=bash
# For other scripts to source: apt on package lists of its own, which go when the script ends.

# The mirror that the system's apt uses.
find_mirror() {
    # shellcheck disable=SC2016 # apt expands it.
    local format=(indextargets --format '$(REPO_URI)')
    { apt-get "${format[@]}" 'Label: Debian' && apt-get "${format[@]}" --no-release-info; } |
        grep -v security | sed -n 1p
}

private_apt() {
    apt-get -qq -oDir::Etc::SourceList="$apt/sources.list" -oDir::Etc::SourceParts="$apt/none" \
        -oDir::State::Lists="$apt/lists" -oDir::State::status=/dev/null \
        -oDir::Cache::archives="$apt/debs" -oDir::Cache::pkgcache= -oDir::Cache::srcpkgcache= "$@"
}

# open_private_apt deb|deb-src SUITE: makes the folder $apt. DEBIAN_MIRROR may name a mirror.
open_private_apt() {
    apt=$(mktemp -d)
    trap 'rm -rf "$apt"' EXIT
    chmod 755 "$apt"
    mkdir -p "$apt"/{lists/partial,debs/partial,none}
    local keyring=/usr/share/keyrings/debian-archive-keyring.gpg
    echo "$1 [signed-by=$keyring] ${DEBIAN_MIRROR:-$(find_mirror)} $2 main" >"$apt/sources.list"
    private_apt update
}
