package work_test

import (
	"strings"
	"testing"

	"condenser/condense/work"
)

var heat = edit("/shop/oven.py", "heat = 5", "heat = 9")

const heatStands = "/shop/oven.py (m1): `heat = 5` → `heat = 9`"

func TestAFileHasOneLineHoweverItIsSpelt(t *testing.T) {
	checkStories(t, work.Changed, []story{
		{after(write("/shop/src/a.txt", ""), bash("echo x >> ./src/a.txt", ""), bash("cd src && rm a.txt", "")), "Written, and deleted again: /shop/src/a.txt"},
		{after(bash("sed -i 1d src/a.txt", ""), edit("/shop/src/a.txt", "a = 1", "a = 2")), "/shop/src/a.txt (m2): among other edits, `a = 1` → `a = 2`"},
		{after(edit(`D:\shop\a.cs`, "a", "b"), bash("rm /d/shop/a.cs", "")), "D:/shop/a.cs (m2, deleted)"},
		{after(bash("cat ../mill/ci/lint.yml", "a"), write("ci/lint.yml", "")), "ci/lint.yml (m2)"},
		{after(heat, bash("cd /shop", ""), bash("rm oven.py", "")), "/shop/oven.py (m3, deleted)"},
		{after(heat, write("/shop/docs/notes.txt", ""), bash("rm notes.txt", "")), "notes.txt (m3, deleted)\n/shop/docs/notes.txt (m2)\n" + heatStands},
	})
}

func TestAFileSaysWhatWasAddedOrChangedThere(t *testing.T) {
	patch := "*** Begin Patch\n*** Update File: a.go\n@@ func Bake() {\n-\theat(1)\n+\theat(2)\n@@\n+func Cool() {}\n*** End Patch"
	blocks := "<<<<<<< SEARCH\n:start_line:3\n-------\nsalt = 1\n=======\nsalt = 2\n>>>>>>> REPLACE"
	checkStories(t, work.Changed, []story{
		{after(call{tool: "apply_patch", args: object{"input": patch}, output: "Success. Updated the following files:\nM a.go"}), "a.go (m1): added Cool; changed Bake"},
		{after(call{tool: "apply_diff", args: object{"path": "a.py", "diff": blocks}, output: `{"success":true}`}), "a.py (m1): `salt = 1` → `salt = 2`"},
		{after(write("a.py", "def rye():\n  pass\nclass Oven:"), edit("a.py", "def rye():", "def spelt():")), "a.py (m2): written with Oven, spelt"},
		{after(write("a.py", "def rye():"), write("a.py", "def oat():")), "a.py (m2): written with oat"},
		{after(bash("cat > a.md <<E\n# Bread\ntext\nE", "")), "a.md (m1): written with “Bread”"},
		{after(heat, bash("sed -i 's/= 9/= 7/' /shop/oven.py", "")), "/shop/oven.py (m2): among other edits, `= 9` → `= 7`"},
	})
}

func TestWordsInAMessageChangeNoFile(t *testing.T) {
	checkStories(t, work.Changed, []story{
		{after(heat, bash(`git commit -m "say \"bake; rm /shop/oven.py ; eat\" > notes.txt"`, "[main 1a2b3c4] say")), heatStands},
		{after(heat, bash("gh pr create --body \"$(cat <<'E'\nit's \"done\ngit reset --hard\nE\n)\"", "")), heatStands},
		{after(heat, bash("ssh mill rm /shop/oven.py", "")), heatStands},
	})
}

func TestAnEditThatWasTakenBackDoesNotStand(t *testing.T) {
	commit := bash("git commit -am heat", "[main 1a2b3c4] heat")
	stories := []story{
		{after(heat, bash("git stash", ""), bash("git stash pop", "")), strings.Replace(heatStands, "m1", "m3", 1)},
		{after(heat, bash("git stash -q && make test; git stash pop -q", "")), strings.Replace(heatStands, "m1", "m2", 1)},
		{after(heat, bash("git stash", "")), "/shop/oven.py (m2, stashed)"},
		{after(heat, edit("/shop/oven.py", "heat = 9", "heat = 5")), "/shop/oven.py (m2): among other edits, `heat = 9` → `heat = 5`"},
		{after(heat, commit, bash("git reset --hard", "")), heatStands},
		{after(heat, bash("git add .", ""), bash("git restore .", "")), "/shop/oven.py (m3, taken back by git, unconfirmed)"},
		{after(heat, bash("git add mill.py && git commit -m mill", ""), bash("git reset --hard", "")), "/shop/oven.py (m3, taken back by git)"},
		{after(heat, commit, bash("git reset --hard HEAD~1", "")), "/shop/oven.py (m3, perhaps undone by git, unconfirmed)"},
		{after(heat, commit, edit("/shop/oven.py", "fan = 1", "fan = 2"), bash("git checkout .", "")), "/shop/oven.py (m4, its last changes were taken back by git): `heat = 5` → `heat = 9`"},
		{after(write("/shop/new.py", ""), bash("git reset --hard", "")), "/shop/new.py (m1)"},
		{after(write("/shop/new.py", ""), bash("git clean -fd", "")), "Written, and deleted again: /shop/new.py"},
		{after(heat, bash("git mv /shop/oven.py /shop/kiln.py", "")), "/shop/kiln.py (m2, moved from /shop/oven.py): `heat = 5` → `heat = 9`"},
		{after(heat, write("/shop/docs/a.py", ""), bash("rm *.py", "")), "/shop/oven.py (m3, deleted)\n/shop/docs/a.py (m2)"},
		{after(heat, bash("cd web && git reset --hard", "")), "/shop/oven.py (m2, taken back by git, unconfirmed)"},
		{after(heat, bash("rm /shop/oven.py", ""), bash("git stash", ""), bash("git stash pop", "")), "/shop/oven.py (m4, deleted)"},
		{after(heat, bash("rm -r /shop", "")), "/shop/oven.py (m2, deleted)"},
	}
	for _, line := range []string{"git reset --hard HEAD", "git checkout .", "git checkout -- oven.py", "git -C /shop restore .", "cd /shop && git checkout HEAD -- oven.py"} {
		stories = append(stories, story{after(heat, bash(line, "")), "/shop/oven.py (m2, taken back by git)"})
	}
	for _, line := range []string{"git reset", "git checkout main", "git restore --staged .", "git stash list", "git -C /mill reset --hard", "cd /tmp/trial && git checkout .", "git checkout -- docs"} {
		stories = append(stories, story{after(heat, bash(line, "")), heatStands})
	}
	checkStories(t, work.Changed, stories)
}

func TestACommandChangesAFileOnlyOnEvidence(t *testing.T) {
	checkStories(t, work.Changed, []story{
		{after(failing("cp a.txt b.txt && make", "error: no flour")), "b.txt (m1)"},
		{after(failing("make && cp a.txt b.txt", "error: no flour")), ""},
		{after(bash("rm a.txt; ls", "rm: cannot remove 'a.txt': Permission denied\nb.txt")), ""},
		{after(failing("echo x > no/a.txt", "bash: no/a.txt: No such file or directory")), ""},
		{after(failing("cd no && rm a.txt", "bash: cd: no: No such file or directory")), ""},
		{after(bash("make || rm a.txt", "")), "a.txt (m1, deleted, unconfirmed)"},
		{after(bash("rm a.txt 2>/dev/null; ls", "")), "a.txt (m1, deleted, unconfirmed)"},
		{after(bash("make || rm a.txt", "rm: permission denied")), "a.txt (m1, deleted, unconfirmed): rm: permission denied"},
		{after(failing("make > report.txt", "")), "report.txt (m1)"},
		{after(bash("make > make.log 2>&1 < /dev/null", "")), ""},
	})
}

func TestPowerShellChangesFilesToo(t *testing.T) {
	checkStories(t, work.Changed, []story{
		{after(powerShell(`Add-Content -Path conf\mills.txt -Value 'south'`, "")), "conf/mills.txt (m1): wrote `south`"},
		{after(powerShell(`(Get-Content a.cs) -replace 'x','y' | Set-Content a.cs`, "")), "a.cs (m1)"},
		{after(powerShell(`Set-Location D:\shop; "x" | Out-File a.txt -Encoding utf8; Copy-Item a.txt b.txt`, "")), "D:/shop/b.txt (m1)\nD:/shop/a.txt (m1)"},
		{after(edit(`D:\shop\a.cs`, "a", "b"), powerShell(`ren D:\shop\a.cs b.cs`, "")), "D:/shop/b.cs (m2, moved from D:/shop/a.cs)"},
		{after(write("try.ps1", ""), powerShell(`Remove-Item .\try.ps1 -Force`, "")), "Written, and deleted again: try.ps1"},
		{after(powerShell(`Remove-Item a.cs; dir`, "Remove-Item : Cannot find path 'a.cs'\nb.cs")), ""},
	})
}

func TestTheListSaysWhenItCannotTell(t *testing.T) {
	for line, cannotTell := range map[string]bool{
		"python3 - <<E\nopen(name, 'w')\nE": true, "rm $(cat list)": true, "cd $(mktemp -d) && echo x > b.py": true, "sed -i s/a/b/ *.go": true, "rm 'a": true, "git apply fix.diff": true,
		`[IO.File]::WriteAllText("a", "b")`: true, "cat > mend.py <<E\nopen(name, 'w')\nE\npython3 mend.py": true,
		"cat > mend.py <<E\nopen(name, 'w')\nE": false, "python3 - <<E\nopen(name)\nE": false, `git commit -m "use write_text()"`: false, `grep -r "writeFile(" .`: false,
	} {
		if heading := logOf(heat, bash(line, "")).Lists(allGone)[work.Changed].Heading; strings.Contains(heading, "may have changed more") != cannotTell {
			t.Errorf("after %s the heading is %q", line, heading)
		}
	}
}

func TestScratchDoesNotPassForTheWork(t *testing.T) {
	checkStories(t, work.Changed, []story{
		{after(heat, write("/tmp/a.py", ""), bash("cd /tmp/trial && echo x > b.py", "")), heatStands + "\nScratch, in a temporary folder: /tmp/trial/b.py, /tmp/a.py"},
		{after(heat, edit("/tmp/mill/a.py", "a", "b")), "/tmp/mill/a.py (m2)\n" + heatStands},
		{after(write("/tmp/mill/a.py", "")), "/tmp/mill/a.py (m1)"},
	})
}
