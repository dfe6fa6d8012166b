package shell

import (
	"strings"
	"testing"

	"condenser/internal/fuzzing"
)

// outline writes each command with its arguments. A "!" marks one that the line's success proves.
func outline(script Script) string {
	var commands []string
	for _, command := range script.Commands {
		text := strings.Join(append([]string{command.Program}, command.Args...), ",")
		for _, mark := range []struct {
			holds bool
			text  string
		}{{command.Output != "", ">" + command.Output}, {command.Folder != "", "@" + command.Folder}, {command.Proven, "!"}, {command.Optional, "?"}, {command.Detached, "&"}, {command.Remote, "^"}} {
			if mark.holds {
				text += mark.text
			}
		}
		commands = append(commands, text)
	}
	return strings.Join(commands, " ")
}

func checkOutlines(t *testing.T, outlines map[string]string) {
	t.Helper()
	for line, want := range outlines {
		if script := Parse(line, false); outline(script) != want || script.Unread {
			t.Errorf("%s\n got %s (unread: %v)\nwant %s", line, outline(script), script.Unread, want)
		}
	}
}

func TestAStatusProvesOnlyTheCommandsThatItSpeaksFor(t *testing.T) {
	checkOutlines(t, map[string]string{
		"a && b && c":             "a! b! c!",
		"a; b\nc":                 "a b c!",
		"a | b && c":              "a b! c!",
		"a && b || c":             "a b c?",
		"! a":                     "a",
		"a &":                     "a&",
		"set -e; a; b && c; d":    "set,-e a! b c d!",
		"set -eo pipefail; a | b": "set,-eo,pipefail a! b!",
		"set -e; set +e; a; b":    "set,-e set,+e! a b!",
		"echo pipefail; a | b":    "echo,pipefail a b!",
		"x=$(a) && b $(c)":        "a! c b,$_!",
		"if a; then b; fi":        "a? b? test!",
		"for f in *; do a; done":  "a? test!",
		`sh -c "a | b"`:           "a b!",
		`ssh -p 22 shop 'a; b'`:   "a^ b!^",
	})
}

func TestWordsInsideAnArgumentAreNoCommand(t *testing.T) {
	checkOutlines(t, map[string]string{
		`say "a \"b; rm c\" d" 'e && f'`:              `say,a "b; rm c" d,e && f!`,
		"say \"$(cat <<'E'\nit's \"a && rm b\nE\n)\"": "cat say,$_!",
		"cat <<E > a\nrm b\nE\nc # ; rm d":            "cat>a c!",
	})
}

func TestWrappersAndFoldersAreFollowed(t *testing.T) {
	checkOutlines(t, map[string]string{
		"A=1 sudo -u me env B=2 timeout 5s /bin/rm a": "rm,a!",
		"ls | xargs -n 1 rm":                          "ls rm,$_!",
		"(cd a && b); c":                              "cd,a b@a c!",
		"cd /srv/a; b > c":                            "cd,/srv/a b>/srv/a/c@/srv/a!",
		"cd $(mktemp -d); b":                          "mktemp,-d cd,$_ b@$_!",
		"cd -; b":                                     "cd,- b@$_!",
		`cd D:\shop\site && rm src\a.cs`:              `cd,D:\shop\site! rm,src\a.cs@D:/shop/site!`,
		"bash <<E\na\nE":                              "a!",
	})
}

func TestEverydayPowerShellReadsAsPosix(t *testing.T) {
	checkOutlines(t, map[string]string{
		`Set-Location D:\shop\; make`:                         `cd,D:\shop\ make@D:/shop!`,
		`Remove-Item -Recurse -Force a, "b c" -ErrorAction 0`: "rm,a,b c!",
		`Move-Item -Destination b -Path a`:                    "mv,a,b!",
		`Rename-Item src\a.cs b.cs`:                           `mv,src\a.cs,src/b.cs!`,
		`New-Item -ItemType Directory out`:                    "mkdir,out!",
		`Remove-Item a -WhatIf`:                               ":,a!",
		`$url = gh pr create; $url`:                           "gh,pr,create $url!",
		`$f = "a.txt"; Add-Content $f 'x'`:                    "tee,$f,-a!",
		"@'\nit's; rm b\n'@ | Out-File a":                     "it's; rm b tee,a!",
		"Write-Host \"a `\"; rm b\"":                          `echo,a "; rm b!`,
		`if (Test-Path a) { Remove-Item a }`:                  "Test-Path,a rm,a? $_,$_!",
		`gci | Where-Object { $_.x } | Remove-Item`:           "gci $_.x? Where-Object,$_ rm,$_!",
		`pwsh -c Remove-Item 'a b'`:                           "rm,a b!",
		`pwsh -NoProfile -Command "del a; & make"`:            "rm,a make!",
	})
}

func TestALineThatCannotBeReadSaysSo(t *testing.T) {
	for _, line := range []string{"rm 'a", strings.Repeat("(", 500) + "rm a" + strings.Repeat(" )", 500), strings.Repeat("a;", 1000), "rm " + strings.Repeat("a", longestLine)} {
		if !Parse(line, false).Unread {
			t.Errorf("%.40q was read", line)
		}
	}
}

func FuzzParse(f *testing.F) {
	seeds := []fuzzing.Pattern{
		{Middle: "( "}, {Middle: "$("}, {Middle: `"$(`}, {Middle: "{ "}, {Middle: "${a:-"}, {Middle: "if "}, {Middle: "time "}, {Middle: "! "}, {Middle: "a | ", End: "a"},
		{Middle: "a && ", End: "a"}, {Start: "$((", Middle: "1+", End: "1))"}, {Start: "$((", Middle: "-", End: "1))"}, {Start: "[[ ", Middle: "a && ", End: "a ]]"},
		{Middle: "cat <<E "}, {Middle: "a=$a$a§;"}, {Middle: "sudo "}, {Middle: "ssh a "}, {Middle: "cd a;"}, {Middle: "`"}, {Middle: "@'\n"}, {Start: "del ", Middle: "a, "},
		{Start: "a=" + strings.Repeat("x", 500) + "; sh -c \"", Middle: "$a", End: `"`},
	}
	fuzzing.Texts(f, seeds, func(t *testing.T, line string) {
		for _, isPowerShell := range []bool{false, true} {
			for i, command := range Parse(line, isPowerShell).Commands {
				if command.Program == "" {
					t.Errorf("command %d has no program", i)
				}
			}
		}
	})
}
