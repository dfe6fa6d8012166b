#!/bin/sh
# Runs the end-to-end test, after installing OpenClaw and the Node it needs when they are missing.
set -eu

version=2026.9.6
e2e=$(cd "$(dirname "$0")" && pwd)
prefix=${CONDENSER_HOSTS:-$e2e/../../../.cache/hosts}/openclaw
mkdir -p "$prefix"
prefix=$(cd "$prefix" && pwd)
PATH=$prefix/node/bin:$PATH

if ! node -e 'const [major, minor] = process.versions.node.split("."); process.exit(major == 24 && minor >= 16 ? 0 : 1)'; then
	command -v micromamba >/dev/null || {
		echo "OpenClaw needs Node 24.16 or a later 24. Put that on the PATH, or micromamba to fetch it." >&2
		exit 1
	}
	micromamba create -q -y -p "$prefix/node" -c conda-forge 'nodejs>=24.16,<25'
	hash -r
fi
if [ ! -e "$prefix/installed-$version" ]; then
	npm install --prefix "$prefix" --ignore-scripts --no-audit --no-fund "openclaw@$version"
	touch "$prefix/installed-$version"
fi

OPENCLAW_PREFIX=$prefix exec node --test --test-reporter=spec "$e2e/chat.test.mjs"
