#!/bin/sh
# Put this copy of TISC Desktop in your applications menu. Run it again after moving the folder.
set -eu
here=$(dirname "$(readlink -f "$0")")
menu="${XDG_DATA_HOME:-$HOME/.local/share}/applications"
# A desktop entry unescapes its command twice.
quoted=$(printf '%s' "$here" | sed -e 's/\\/\\\\\\\\/g' -e 's/["`$]/\\\\&/g' -e 's/%/%%/g')
mkdir -p "$menu"
{
    grep -v -e '^Exec=' -e '^Icon=' "$here/_internal/tisc-desktop.desktop"
    printf 'Exec="%s/tisc-desktop" %%F\n' "$quoted"
    printf 'Icon=%s/_internal/tisc_desktop/resources/icons/app.svg\n' "$here"
} > "$menu/tisc-desktop.desktop"
echo "TISC Desktop is now in your applications menu."
