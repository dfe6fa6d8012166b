#!/bin/sh
# Checks what a user gets, outside the checkout: this machine's archive and npm package, and the last commit by its git URL.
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

# Installs into a prefix of its own, with no registry and none of the caller's settings.
npm_install() {
	env -i HOME="$work/home" PATH="$PATH" npm install --global --prefix "$prefix" --offline "$@" >log 2>&1 || fail "npm install $* failed" log
}

# Runs a command as a user who has only Condenser, Node and a stand-in for pi.
as_user() {
	env -i HOME="$work/home" CONDENSER_DATA_DIR="$work/data" PATH="$prefix/bin:$work/tools:/usr/bin:/bin" "$@"
}

# The agent gets its arguments, its input and a signal sent to Condenser, and its output and exit status come back.
# shellcheck disable=SC2016 # the agent's own shell expands these
check_run() {
	agent='read -r line; echo "$line|$1|$2|$ANTHROPIC_BASE_URL"; trap "exit 42" TERM; kill -TERM "$COMMAND_PID"; for _ in $(seq 60); do sleep 1; done'
	status=0
	echo typed | as_user sh -c 'COMMAND_PID=$$ exec "$@"' sh "$1" run -- sh -c "$agent" agent "two words" "" >said 2>log || status=$?
	grep -q '^typed|two words||http://127.0.0.1:' said || fail "run gave the agent '$(cat said)'" log
	[ $status = 42 ] || fail "run ended with $status, and not as the agent did" log
}

check_installed() {
	as_user condenser --version | grep -qF "$version" || fail "the command is not version $version"
	as_user condenser report --json "$checkout/internal/agent/claudecode/testdata/claude-code.jsonl" >report.json 2>log || fail "report failed" log
	node -e 'process.exit(require("./report.json").total.calls > 0 ? 0 : 1)' || fail "report found no call" report.json
	as_user condenser enable pi >log 2>&1 || fail "enable failed" log
	grep -q "pi install" log || fail "enable did not give pi the plugin" log
	env -i data/plugins/bin/condenser --version | grep -qF "$version" || fail "the plugin's copy of the binary doesn't run by itself"
	check_run condenser
	rm -r data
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

prefix=$work/npm
mkdir tools
ln -s "$(node -p process.execPath)" tools/node
printf '#!/bin/sh\n' >tools/pi
chmod +x tools/pi

npm_install --ignore-scripts ./condenser-*.tgz
check_installed
echo "The npm package runs report, enable and run."

npm_install --allow-git=root "git+file://$checkout"
env -i PATH="$work/tools" "$prefix/bin/condenser" --version >log 2>&1 && fail "an install from git ran without Go" log
grep -q "Go is not on PATH" log || fail "an install from git doesn't say that it needs Go" log
env -i HOME="$work/home" PATH="$PATH" GOCACHE="$(go env GOCACHE)" GOMODCACHE="$(go env GOMODCACHE)" \
	"$prefix/bin/condenser" --version >log 2>&1 || fail "an install from git was not built" log
env -i "$prefix/bin/condenser" --version >log 2>&1 || fail "an install from git still needs Node after its first start" log
check_installed
check_run "$prefix/lib/node_modules/Condenser/scripts/npm/condenser.mjs"
echo "An install from git replaces it, builds itself, and runs them too."

git clone --quiet "file://$checkout" clone
CONDENSER_DATA_DIR=$work/data make -C clone demo >log 2>&1 || fail "make demo failed in a clone" log
grep -q "→" log || fail "make demo showed no condensation" log
echo "A fresh clone runs make demo."
