#!/bin/sh
# Installs code-server, pi and Chromium where they are missing, then runs the test on a loopback-only network.
set -eu

code_server=4.114.0
cd "$(dirname "$0")/../.."
mkdir -p "${CONDENSER_HOSTS:=.cache/hosts}"
CONDENSER_HOSTS=$(cd "$CONDENSER_HOSTS" && pwd)
export CONDENSER_HOSTS

has() { command -v "$1" >/dev/null; }

if [ -z "${CHROMIUM:-}" ] && ! has chromium && ! has chromium-browser && ! has google-chrome; then
	if ! has apt-get || [ "$(id -u)" != 0 ]; then
		echo "The test needs Chromium: put it on PATH, or name it in CHROMIUM." >&2
		exit 1
	fi
	apt-get update -qq
	DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends chromium fonts-dejavu-core iproute2 >/dev/null
fi
if [ ! -e "$CONDENSER_HOSTS/code-server/share/code-server/out/node/entry.js" ]; then
	has micromamba || { echo "The test installs code-server with micromamba: put that on PATH." >&2; exit 1; }
	micromamba create -y -q -p "$CONDENSER_HOSTS/code-server" -c conda-forge "code-server=$code_server"
fi
install_pi() {
	[ -e "$CONDENSER_HOSTS/$1/installed-$3" ] && return
	npm install --prefix "$CONDENSER_HOSTS/$1" --ignore-scripts --no-audit --no-fund --loglevel=error "$2/pi-coding-agent@$3"
	touch "$CONDENSER_HOSTS/$1/installed-$3"
}
# The first is on PATH, and too old for the plugin.
install_pi pi @mariozechner 0.73.1
install_pi updated-pi @earendil-works 1.11.0

cd vscode-client
set -- npm run --silent e2e
for isolate in "unshare -n" "unshare -rn"; do
	if $isolate ip link set lo up 2>/dev/null; then
		exec $isolate sh -c 'ip link set lo up && exec "$@"' sh "$@"
	fi
done
echo "This system gives no loopback-only network. VS Code and pi run with their telemetry and update checks off." >&2
exec "$@"
