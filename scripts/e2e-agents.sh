#!/bin/sh
# Runs real pi and Codex through the gateway, after installing them when they are missing.
set -eu

pi=0.73.1
codex=0.177.3
cd "$(dirname "$0")/.."
prefix=${CONDENSER_HOSTS:-.cache/hosts}/agents
mkdir -p "$prefix"
prefix=$(cd "$prefix" && pwd)

if [ ! -e "$prefix/installed-$pi-$codex" ]; then
	npm install --prefix "$prefix" --ignore-scripts --no-audit --no-fund --loglevel=error \
		"@mariozechner/pi-coding-agent@$pi" "@openai/codex@$codex"
	touch "$prefix/installed-$pi-$codex"
fi

# This fetches the Go modules while there is a network.
go test -c -o "$prefix/gateway.test" ./internal/gateway
export CONDENSER_AGENTS="$prefix/node_modules/.bin"
set -- "$prefix/gateway.test" -test.run TestRealAgents -test.v -test.timeout 30m

for isolate in "unshare -n" "unshare -rn"; do
	if $isolate ip link set lo up 2>/dev/null; then
		exec $isolate sh -c 'ip link set lo up && exec "$@"' sh "$@"
	fi
done
echo "This system gives no loopback-only network. The agents run with their telemetry and update checks off." >&2
exec "$@"
