#!/bin/sh
# Installs Condenser as OpenClaw's context engine, or removes it again with --uninstall.
set -eu

plugin=$(cd "$(dirname "$0")" && pwd)
folder=${OPENCLAW_STATE_DIR:-${OPENCLAW_HOME:-$HOME}/.openclaw${OPENCLAW_PROFILE:+-$OPENCLAW_PROFILE}}/condenser

fail() {
	echo "install.sh: $1" >&2
	exit 1
}

need() {
	command -v "$1" >/dev/null || fail "$1 is not on the PATH. $2"
}

# Prints a string from OpenClaw's configuration, or nothing.
setting() {
	{ openclaw config get "$1" --json 2>/dev/null || true; } | sed -n 's/^"\(.*\)"$/\1/p'
}

build() {
	if [ -z "${CONDENSER_BIN:-}" ]; then
		need go "Install Go, or name a built condenser in CONDENSER_BIN."
		need make "Install it, or name a built condenser in CONDENSER_BIN."
		make -s -C "$plugin/.." build
		CONDENSER_BIN=$plugin/../bin/condenser
	fi
	[ -x "$CONDENSER_BIN" ] || fail "CONDENSER_BIN names $CONDENSER_BIN, which is not a program."
	need npm "It comes with Node.js."
	(cd "$plugin" && { [ -d node_modules/esbuild ] || npm ci --include=dev --ignore-scripts; } && node build.mjs)
}

install() {
	build
	mkdir -p "$folder"
	folder=$(cd "$folder" && pwd)
	# A running program can't be overwritten, only replaced.
	cp "$CONDENSER_BIN" "$folder/condenser.new"
	mv "$folder/condenser.new" "$folder/condenser"
	[ -e "$folder/config.json" ] || cp "$plugin/config.json" "$folder/config.json"

	engine=$(setting plugins.slots.contextEngine)
	case $engine in
	condenser) ;;
	"" | legacy) rm -f "$folder/previous-engine" ;;
	*)
		echo "$engine" >"$folder/previous-engine"
		echo "Condenser takes the context engine slot from $engine. --uninstall gives it back."
		;;
	esac

	openclaw plugins install "$plugin/out" --force --accept-capabilities
	openclaw config set --batch-json "$(node -p 'JSON.stringify([
		{ path: "plugins.entries.condenser.enabled", value: true },
		{ path: "plugins.entries.condenser.config.folder", value: process.argv[1] },
		{ path: "plugins.entries.condenser.hooks.allowConversationAccess", value: true },
		{ path: "plugins.slots.contextEngine", value: "condenser" },
	])' "$folder")"
	echo "Condenser is installed. Its settings are in $folder/config.json; try /compress-status in a chat."
}

uninstall() {
	if [ ! -e "$folder/condenser" ] && [ -z "$(setting plugins.entries.condenser.config.folder)" ]; then
		echo "Condenser is not installed."
		return
	fi
	openclaw plugins uninstall condenser --force
	if [ -e "$folder/previous-engine" ] && [ -z "$(setting plugins.slots.contextEngine | grep -vx legacy)" ]; then
		openclaw config set plugins.slots.contextEngine "$(cat "$folder/previous-engine")"
	fi
	rm -f "$folder/condenser" "$folder/previous-engine"
	echo "Condenser is removed. The archive and $folder/config.json are kept."
}

case "$*" in
"") action=install ;;
--uninstall) action=uninstall ;;
-h | --help)
	echo "usage: install.sh [--uninstall]"
	exit
	;;
*) fail "unknown argument $*. Usage: install.sh [--uninstall]" ;;
esac
need openclaw "Install OpenClaw first."
"$action"
