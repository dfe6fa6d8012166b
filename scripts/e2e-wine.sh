#!/bin/sh
# Runs the Windows program and its tests under Wine, on a loopback-only network. Arguments go to the tests, and PACKAGES chooses them.
# It needs Debian's wine, wine64 and binutils-mingw-w64-x86-64, and installs Windows' Node and Linux's PowerShell with micromamba.
set -eu

cd "$(dirname "$0")/.."
for program in wine x86_64-w64-mingw32-ld; do
	command -v $program >/dev/null || { echo "$program is not on PATH: install wine, wine64 and binutils-mingw-w64-x86-64." >&2; exit 1; }
done
hosts=${CONDENSER_HOSTS:-.cache/hosts}
mkdir -p "$hosts/wine"
hosts=$(cd "$hosts" && pwd)
work=$hosts/wine

[ -e "$work/node/node.exe" ] || micromamba create -q -y -p "$work/node" --platform win-64 -c conda-forge nodejs=20
[ -e "$hosts/powershell/bin/pwsh" ] || micromamba create -q -y -p "$hosts/powershell" -c conda-forge powershell=7.6.6
PATH="$hosts/powershell/bin:$PATH" DOTNET_ROOT="$hosts/powershell/lib/dotnet" go test -count 1 -v -run PowerShell ./internal/agent/launch

# The tests that don't run here must at least compile, as the Windows workflow vets them all.
GOOS=windows go vet ./...

# Wine 8 refuses Windows 10's way to delete a file with an error that Go doesn't expect, so these builds use Go's older way.
cat >"$work/deletion.go" <<'GO'
package wholefile

import _ "unsafe"

//go:linkname useOlderWay internal/syscall/windows.TestDeleteatFallback
var useOlderWay bool

func init() { useOlderWay = true }
GO
printf '{"Replace": {"internal/wholefile/deletion.go": "%s"}}' "$work/deletion.go" >"$work/overlay.json"
packages=${PACKAGES:-e2e/windows internal/wholefile plugins/install session/archive}
GOOS=windows go build -overlay "$work/overlay.json" -ldflags -checklinkname=0 -o "$work/condenser.exe" ./cmd/condenser
for package in $packages; do
	GOOS=windows go test -c -vet off -overlay "$work/overlay.json" -ldflags -checklinkname=0 -o "$work/" "./$package"
done

# Go takes its random numbers from a library that Wine has only from 8.15 on. This one forwards to their older source.
printf 'LIBRARY bcryptprimitives.dll\nEXPORTS\nProcessPrng = advapi32.SystemFunction036\n' >"$work/random.def"
x86_64-w64-mingw32-as -o "$work/empty.o" </dev/null
x86_64-w64-mingw32-ld --shared -e 0 -o "$work/bcryptprimitives.dll" "$work/random.def" "$work/empty.o"

# shellcheck disable=SC2016 # for the inner shell
env -i PATH="$PATH" LANG=C.UTF-8 HOME="$work" WINEDEBUG=-all WINEPATH="Z:$work/node" CONDENSER_BINARY="Z:$work/condenser.exe" packages="$packages" \
	unshare -rn sh -euc '
	ip link set lo up
	trap "wineserver -k" EXIT
	export WINE_VERSION="$(wine --version)"
	wine winecfg -v win10
	cp -n "$HOME/bcryptprimitives.dll" "$HOME/.wine/drive_c/windows/system32/"
	for package in $packages; do
		(cd "$package" && wine "$HOME/${package##*/}.test.exe" -test.v "$@")
	done' sh "$@" </dev/null
