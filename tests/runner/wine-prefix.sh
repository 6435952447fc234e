#!/usr/bin/env bash
# Makes DIR a Wine prefix, unless it is one, and starts its server. End it with `wineserver --kill`.
# Creating a prefix is slow, so each is a copy of one kept in the cache, and shares its C:\windows.
#
#     tests/runner/wine-prefix.sh DIR
set -euo pipefail
# shellcheck source=installer/shell/environment.sh
source "$(dirname "${BASH_SOURCE[0]}")/../../installer/shell/environment.sh"
# shellcheck source=installer/shell/wine.sh
source "$root/installer/shell/wine.sh"

readonly template=$cache/wine/template copy=${1:?usage: wine-prefix.sh DIR}

(
    hold_lock wine-template
    use_wine_prefix "$template"
    quietly wine-template "Wine could not create a prefix" prepare_wine_prefix
)
if [[ ! -d $copy/drive_c ]]; then
    tar --directory "$template" --exclude ./drive_c/windows --create . | tar --directory "$copy" --extract
    ln -s "$template/drive_c/windows" "$copy/drive_c/windows"
fi
use_wine_prefix "$copy"
start_wine_server >"$copy/server.log" 2>&1 </dev/null || die_with_log "$copy/server.log" "Wine did not start"
