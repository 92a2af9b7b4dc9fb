#!/bin/sh
# Put this folder's GapFill in your applications menu and open its files with it. Needs no root.
# `install.sh --remove` undoes that. Run it again after moving the folder.
set -eu
here=$(dirname "$(readlink -f "$0")")
share=${XDG_DATA_HOME:-$HOME/.local/share}
entry=$share/applications/gapfill.desktop
types=$share/mime/packages/gapfill.xml
icon=$share/icons/hicolor/scalable/apps/gapfill.svg

case "${1:-}" in
"")
    install -D -m 644 "$here/gapfill-mime.xml" "$types"
    install -D -m 644 "$here/gapfill.svg" "$icon"
    mkdir -p "$share/applications"
    # A desktop entry unescapes its command twice: as a string, and then as a quoted argument.
    program=$(printf %s "$here/gapfill" | sed 's/["`$\\]/\\&/g; s/\\/\\\\/g; s/%/%%/g')
    {
        grep -v '^Exec=' "$here/gapfill.desktop"
        printf 'Exec="%s" %%F\n' "$program"
    } >"$entry"
    echo "GapFill is in your applications menu."
    ;;
--remove)
    rm -f "$entry" "$types" "$icon"
    echo "GapFill is out of your applications menu. You can delete $here."
    ;;
*)
    echo "Usage: $0 [--remove]" >&2
    exit 2
    ;;
esac
if command -v update-mime-database >/dev/null && [ -d "$share/mime" ]; then
    update-mime-database "$share/mime"
fi
if command -v update-desktop-database >/dev/null && [ -d "$share/applications" ]; then
    update-desktop-database "$share/applications"
fi
