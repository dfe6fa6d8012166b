#!/bin/sh
# Runs real agents under `condenser run`, after installing them when they are missing.
# With no argument: seven, at fixed versions. With "newest": all ten, installed afresh. More arguments go to the test.
set -eu

cd "$(dirname "$0")/.."
hosts=${CONDENSER_HOSTS:-.cache/hosts}/agents
mkdir -p "$hosts"
hosts=$(cd "$hosts" && pwd)

agents="claude codex opencode pi gemini cline aider"
aider=aider-chat==0.86.2
packages="@anthropic-ai/claude-code@2.1.358 @openai/codex@0.177.4 opencode-ai@1.19.5 @earendil-works/pi-coding-agent@1.11.0
@google/gemini-cli@0.72.0 cline@3.0.76"
prefix=$hosts/$(echo "$packages" | cksum | cut -d' ' -f1)
if [ "${1:-}" = newest ]; then
	shift
	agents="$agents kilo qwen copilot"
	aider=aider-chat
	# Kilo's wrapper and its program are not always published together.
	kilo=$(for part in cli cli-linux-x64; do npm view "@kilocode/$part" versions --json; done |
		tr -d '", ' | grep -E '^[0-9.]+$' | sort -V | uniq -d | tail -n 1)
	packages="$(echo "$packages" | sed -E 's/@[0-9.]+//g') @kilocode/cli@$kilo @qwen-code/qwen-code @github/copilot"
	prefix=$hosts/newest-$(date +%F)
fi

# The Go modules are fetched, and the programs built, while the agents download.
go build -o "$hosts/condenser" ./cmd/condenser &
building=$!

if [ ! -x "$hosts/node/bin/node" ]; then
	micromamba create -q -y -p "$hosts/node" -c conda-forge nodejs=22
fi
if ! command -v tmux >/dev/null && [ ! -x "$hosts/tmux/bin/tmux" ]; then
	micromamba create -q -y -p "$hosts/tmux" -c conda-forge tmux
fi
# Cline's two packages both claim its command, so npm links neither.
export PATH="$prefix/node_modules/.bin:$prefix/node_modules/cline/bin:$prefix/aider/bin:$hosts/node/bin:$PATH:$hosts/tmux/bin"
if [ ! -e "$prefix/installed" ]; then
	# shellcheck disable=SC2086 # one word a package
	npm install --prefix "$prefix" --no-audit --no-fund --loglevel=error $packages
	touch "$prefix/installed"
fi
if ! "$prefix/aider/bin/python" -m pip list --format freeze 2>/dev/null | grep aider-chat; then
	micromamba create -q -y -p "$prefix/aider" -c conda-forge python=3.12 pip
	"$prefix/aider/bin/python" -m pip install --quiet --no-compile "$aider"
fi
npm ls --prefix "$prefix" --depth 0

wait $building
go test -c -o "$hosts/e2e.test" ./e2e
export CONDENSER_BINARY="$hosts/condenser" CONDENSER_AGENTS="$agents"
set -- "$hosts/e2e.test" -test.v -test.timeout 60m "$@"

for isolate in "unshare -n" "unshare -rn"; do
	if $isolate ip link set lo up 2>/dev/null; then
		exec $isolate sh -c 'ip link set lo up && exec "$@"' sh "$@"
	fi
done
echo "This system gives no loopback-only network. The agents run with their telemetry and update checks off." >&2
exec "$@"
