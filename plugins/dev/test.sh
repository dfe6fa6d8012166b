#!/bin/sh
# Runs the tests in plugins/FOLDER/test. Node 20 reads no TypeScript, so they are bundled into FOLDER/out first.
set -eu

cd "$(dirname "$0")/../$1"
rm -rf out
../dev/node_modules/.bin/esbuild test/*.mjs --bundle --packages=external --platform=node --format=esm --sourcemap --outdir=out --out-extension:.js=.mjs --log-level=warning
exec node --enable-source-maps --test out/*.test.mjs
