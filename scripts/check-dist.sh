#!/bin/sh
# Checks what a user gets, outside the checkout: this machine's archive, and a clone of the last commit.
set -eu
version=$1
checkout=$(pwd)
platform=$(go env GOHOSTOS)-$(go env GOHOSTARCH)
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

fail() {
	echo "check-dist: $1" >&2
	[ $# -lt 2 ] || tail -n 30 "$2" >&2
	exit 1
}

# The unpacked binary, with no Go, no Node and none of the caller's settings.
condenser() {
	env -i HOME="$work/home" "$unpacked/condenser" "$@"
}

# A request body of 200 tool exchanges, which overflows a window of 32,000 tokens.
write_conversation() {
	awk 'BEGIN {
		printf "{\"messages\":[{\"role\":\"user\",\"content\":\"Fix the build, and never push.\"}"
		for (step = 1; step <= 200; step++) {
			printf ",{\"role\":\"assistant\",\"content\":[{\"type\":\"tool_use\",\"id\":\"call_%d\",\"name\":\"bash\",\"input\":{\"command\":\"make part%d\"}}]}", step, step
			printf ",{\"role\":\"user\",\"content\":[{\"type\":\"tool_result\",\"tool_use_id\":\"call_%d\",\"content\":\"", step
			for (line = 1; line <= 30; line++) printf "compiled part%d/file%d.c\\n", step, line
			printf "\"}]}"
		}
		print "]}"
	}'
}

go run ./scripts/dist -version "$version" -out "$work" -vsix=false "$platform"
cd "$work"
shasum -a 256 -c SHA256SUMS
unpacked=$work/condenser-$version-$platform
tar -xzf "$unpacked.tar.gz"
grep -q go.etcd.io/bbolt "$unpacked/THIRD-PARTY-NOTICES.txt" || fail "the notices lack a linked module"
condenser --version | grep -qF "$version" || fail "the binary is not version $version"

write_conversation >long.json
condenser condense long.json --target 8000 >short.json 2>log || fail "condense failed" log
[ "$(condenser count short.json)" -lt $(($(condenser count long.json) / 4)) ] || fail "condense left too much" log
grep -q "never push" short.json || fail "condense lost the human's words"
condenser replay long.json --window 32000 >log 2>&1 || fail "replay failed" log
grep -q "→" log || fail "replay showed no condensation" log
echo "The archive condenses and replays a conversation."

git clone --quiet "file://$checkout" clone
CONDENSER_DATA_DIR=$work/data make -C clone demo >log 2>&1 || fail "make demo failed in a clone" log
grep -q "→" log || fail "make demo showed no condensation" log
echo "A fresh clone runs make demo."
