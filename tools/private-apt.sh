# shellcheck shell=bash
# For other scripts to source: apt on package lists of its own, which go when the script ends.

# The mirror that the system's apt uses.
find_mirror() {
    # shellcheck disable=SC2016 # apt expands it.
    local format=(indextargets --format '$(REPO_URI)')
    { apt-get "${format[@]}" 'Label: Debian' && apt-get "${format[@]}" --no-release-info; } |
        grep -v security | sed -n 1p
}

# The mirror of security updates that the system's apt uses, if any.
find_security_mirror() {
    # shellcheck disable=SC2016 # apt expands it.
    apt-get indextargets --format '$(REPO_URI)' 'Label: Debian-Security' | sed -n 1p
}

private_apt() {
    apt-get -qq -oDir::Etc::SourceList="$apt/sources.list" -oDir::Etc::SourceParts="$apt/none" \
        -oDir::State::Lists="$apt/lists" -oDir::State::status=/dev/null \
        -oDir::Cache::archives="$apt/debs" -oDir::Cache::pkgcache= -oDir::Cache::srcpkgcache= \
        -oAPT::Architecture="$architecture" -oAPT::Architectures="$architecture" "$@"
}

this_suite() {
    sed -n 's/^VERSION_CODENAME=//p' /etc/os-release
}

# open_private_apt deb|deb-src SUITE [ARCHITECTURE]: makes the folder $apt. DEBIAN_MIRROR may name a
# mirror.
open_private_apt() {
    architecture=${3:-$(dpkg --print-architecture)}
    apt=$(mktemp -d)
    trap 'rm -rf "$apt"' EXIT
    chmod 755 "$apt"
    mkdir -p "$apt"/{lists/partial,debs/partial,none}
    use_repository "$1" "${DEBIAN_MIRROR:-$(find_mirror)}" "$2"
}

# use_repository deb|deb-src MIRROR SUITE: in place of the one before.
use_repository() {
    local keyring=/usr/share/keyrings/debian-archive-keyring.gpg
    echo "$1 [signed-by=$keyring] $2 $3 main" >"$apt/sources.list"
    private_apt update
}

# unpack_packages FOLDER PACKAGE...: with all that they depend on.
unpack_packages() {
    local file
    private_apt install -y --download-only --no-install-recommends "${@:2}"
    for file in "$apt"/debs/*.deb; do
        dpkg -x "$file" "$1"
    done
}
