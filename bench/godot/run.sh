#!/usr/bin/env bash
# Runs bench.gd in Godot, on the addon of a build: run.sh BUILD_FOLDER [fill|flight|dig...]
set -euo pipefail
root=$(cd "$(dirname "${BASH_SOURCE[0]}")/../.." && pwd)
project=$(mktemp -d)
trap 'rm -rf "$project"' EXIT
mkdir "$project/.godot"
cp -r "$1/godot/addons" "$root"/bench/godot/*.gd "$project"
shift
echo res://addons/karst/karst.gdextension >"$project/.godot/extension_list.cfg"
echo config_version=5 >"$project/project.godot"

launcher=(env)
if [[ -z ${DISPLAY:-}${WAYLAND_DISPLAY:-} ]]; then
    launcher=(env VK_DRIVER_FILES="$root/build-tools/godot/usr/share/vulkan/icd.d/lvp_icd.json"
        xvfb-run --auto-servernum)
fi
"${launcher[@]}" "$root/build-tools/godot/bin/godot" --path "$project" --audio-driver Dummy \
    --resolution 64x64 --script bench.gd -- "$@" | sed -n 's/^FIGURES //p'
