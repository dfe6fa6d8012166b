#!/bin/sh
# Prints a version's section of CHANGELOG.md. It fails if the checkout is not ready to be released as that version.
set -eu
version=$1

fail() {
	echo "release-notes: $1, and tag that commit." >&2
	exit 1
}

# An install from git takes its version from there.
grep -qF "\"version\": \"$version\"" package.json || fail "package.json is not at $version. Set its version"
notes=$(awk -v version="$version" '/^## / { inside = $2 == version; next } inside' CHANGELOG.md)
[ -n "$notes" ] || fail "CHANGELOG.md has no section '## $version'. Rename '## Unreleased'"
printf '%s\n' "$notes"
