package work_test

import (
	"strings"
	"testing"

	"condenser/condense/work"
)

const pushed = "To mill.test:shop\n   1a2b3c4..5d6e7f8  main -> main"

func TestAnEffectIsNamedByTheCommandThatHasIt(t *testing.T) {
	const address = "https://git.test/shop/issues/9"
	checkStories(t, work.Effect, []story{
		{after(bash("git -C /srv/shop -c a=b push origin main", pushed)), "m1 `git -C /srv/shop -c a=b push origin main` → ok: 1a2b3c4..5d6e7f8 main -> main"},
		{after(bash("git commit -qm \"$(cat <<'E'\na \"b && c create d\nE\n)\"; echo done", "done")), "m1 `git commit -qm \"$(cat <<'E' ¶ a \"b && c create d ¶ E ¶ )\"` → outcome unknown"},
		{after(bash(`url=$(gh issue create -t Oven) && echo "$url"`, address)), "m1 `gh issue create -t Oven` → ok: " + address},
		{after(powerShell(`$url = gh issue create -t Oven; $url`, address)), "m1 `gh issue create -t Oven` → ok: " + address},
		{after(bash("sudo env A=1 timeout 60 kubectl -n shop apply -f a.yml", "pod/oven created")), "m1 `sudo env A=1 timeout 60 kubectl -n shop apply -f a.yml` → ok: pod/oven created"},
		{after(bash("ssh mill 'cd /srv && ./deploy.sh'", "")), "m1 `ssh mill 'cd /srv && ./deploy.sh'` → ok"},
		{after(bash("board new Oven && board list", "Created OVEN-8\nOVEN-8 open\n1 issues")), "m1 `board new Oven` → ok: Created OVEN-8"},
		{after(bash("repeat 2 { git push }}; (", "")), "m1 `repeat 2 { git push }}; (` → ran, and could not be parsed, so its effects are unknown"},
		{after(bash("git push --dry-run; git stash push; git tag -l; echo git push; gh release view 1; curl -d a localhost:80; mkdir release; go test ./deploy", "")), ""},
	})
}

func TestDeployingIsALastingEffect(t *testing.T) {
	for _, line := range []string{
		"aws s3 cp a s3://b", "aws --region eu s3 sync . s3://b", "aws s3 rm s3://b/a", "helm install oven .", "helm -n shop upgrade oven .",
		"terraform apply", "kubectl delete pod oven", "docker push oven",
	} {
		checkStories(t, work.Effect, []story{{after(bash(line, "")), "m1 `" + line + "` → ok"}})
	}
	checkStories(t, work.Effect, []story{{after(bash("aws s3 ls; aws s3 rm s3://b --dryrun; helm list; terraform plan", "")), ""}})
}

func TestAnEffectHasNoReceiptButItsOwn(t *testing.T) {
	merge := bash("git merge rye; git log --oneline -1", "CONFLICT (content): Merge conflict in a.go\n1a2b3c4 Bake (#4)")
	rejected := failing("git commit -m rye && git push && gh pr create", "[main 1a2b3c4] rye\n ! [rejected] main -> main (fetch first)")
	checkStories(t, work.Effect, []story{
		{after(merge), ""},
		{after(rejected), "m1 `git commit` → ok: [main 1a2b3c4] rye"},
		{after(bash("git fetch; git push -q; git log -1", " 1a2b3c4..5d6e7f8 main -> origin/main\n5d6e7f8 Bake (#4)")), "m1 `git push -q` → outcome unknown"},
		{after(bash("git push; git log -1", "fatal: no access\n5d6e7f8 Bake")), "m1 `git push` → outcome unknown, in a line that printed: fatal: no access"},
		{after(bash("board create Oven | tail", "Created OVEN-9: Build failed")), "m1 `board create Oven` → ran: Created OVEN-9: Build failed"},
		{after(bash("make deploy && cat notes", "see https://mill.test/7")), "m1 `make deploy` → ok"},
		{after(failing("make test && git push", "FAIL oven")), "m1 `git push` → outcome unknown, in a line that ended: exit 1"},
	})
	checkStories(t, work.Check, []story{
		{after(merge), "m1 `git merge rye` → failed: CONFLICT (content): Merge conflict in a.go"},
		{after(rejected), "m1 `git push` → exit 1: ! [rejected] main -> main (fetch first)"},
		{after(rejected, bash("git push -u origin main", pushed)), ""},
	})
}

func TestACheckSaysHowItLastEnded(t *testing.T) {
	cold := failing("go test ./oven", "--- FAIL: TestHeat")
	const stillCold = "m1 `go test ./oven` → exit 1: --- FAIL: TestHeat"
	checkStories(t, work.Check, []story{
		{after(cold), stillCold},
		{after(cold, bash("go test ./...", "ok shop")), "m2 `go test ./...` → ok: ok shop"},
		{after(cold, bash("go vet ./...", "")), "m2 `go vet ./...` → ok\n" + stillCold},
		{after(cold, bash("go test ./oven -run Fan", "")), "m2 `go test ./oven -run Fan` → ok\nm1 `go test ./oven`, before later work → exit 1: --- FAIL: TestHeat"},
		{after(cold, heat), "m1 `go test ./oven`, before later edits → exit 1: --- FAIL: TestHeat"},
		{after(heat, bash("git stash && go test; git stash pop", "FAIL")), "m2 `go test`, before later edits → printed errors: FAIL"},
		{after(cold, write("/tmp/a.py", "")), stillCold},
		{after(failing("npm run test", "1 failed"), bash("npm test", "")), "m2 `npm test` → ok"},
		{after(failing("npx tsc", "error TS1"), bash("tsc --noEmit", "")), "m2 `tsc --noEmit` → ok"},
		{after(failing("python -m pytest t/a.py::b", "1 failed"), bash("uv run pytest t", "")), "m2 `uv run pytest t` → ok"},
		{after(bash("sed -i 1d a.go && make test", "{\n}")), "m1 `make test` → ok"},
		{after(bash("make test | tail", "3 passed")), "m1 `make test` → exit status not shown: 3 passed"},
		{after(bash("make test; echo end", "10 FAIL\nend")), "m1 `make test` → printed errors: 10 FAIL"},
		{after(failing("make test; grep burnt log", "")), "m1 `make test` → exit status not shown"},
		{after(failing("python bake.py", "ValueError: salt"), heat), ""},
	})
}

func TestLookingAroundIsNoCheckAndNoError(t *testing.T) {
	checkStories(t, work.Check, []story{
		{after(call{tool: "bash", args: object{"command": "board new Oven && board list"}, output: "Created OVEN-8\n\nTotal: 3 issues (3 open)"}), ""},
		{after(bash("board create Oven | tail", "Created OVEN-9: Build failed")), ""},
		{after(bash("gh issue list | head", "7 Build failed\n2 issues.")), ""},
		{after(bash("git pull | tail; git log -2", "1a2b3c4 Mend 3 errors")), ""},
		{after(bash("echo tests FAIL", "tests FAIL"), failing("grep -r burnt .", ""), failing("ls no", "ls: no: No such file or directory")), ""},
	})
}

func TestAJobRunsUntilSomethingEndsIt(t *testing.T) {
	script := call{tool: "exec", args: object{"input": `await tools.exec_command({cmd: "ls; make"})`}, output: "Script running with cell ID 7\nWall time 1 seconds\nOutput:\n"}
	session := call{tool: "exec_command", args: object{"cmd": "make test | tail"}, output: "Process running with session ID 7\nOutput:\n"}
	poll := func(output string) call {
		return call{tool: "write_stdin", args: object{"session_id": 7}, output: output}
	}
	server := bash("nohup mill serve > mill.log & echo $!", "4471")
	checkStories(t, work.State, []story{
		{after(script), "Left running, and no end was reported: m1 `ls; make`, id 7"},
		{after(script, call{tool: "wait", args: object{"cell_id": "7"}, output: "Script completed\nWall time 1 seconds\nOutput:\na.go"}), ""},
		{after(session, poll("Process running with session ID 7\nOutput:\n")), "Left running, and no end was reported: m2 `make test | tail`, id 7"},
		{after(session, poll("Process exited with code 0\nOutput:\n")), ""},
		{after(server), "Left running, and no end was reported: m1 `nohup mill serve > mill.log & echo $!`, id 4471"},
		{after(server, bash("kill 4471", "")), ""},
		{after(server, bash(`pkill -f "mill serve"`, "")), ""},
		{after(bash("make a & make b & wait", "")), ""},
	})
	checkStories(t, work.Check, []story{
		{after(session, poll("Process exited with code 0\nOutput:\n2 failed")), "m2 `make test` → printed errors: 2 failed"},
	})
}

func TestWordThatAJobStartedGoesWhenItEnds(t *testing.T) {
	start := bash("make test", "Command running in background with ID: b7. Output is being written to a file.")
	for _, end := range []call{
		{tool: "TaskOutput", args: object{"task_id": "b7"}, output: "<status>failed</status>\n<exit_code>1</exit_code>"},
		{tool: "TaskStop", args: object{"task_id": "b7"}, output: "Stopped."},
	} {
		if text := allOf(logOf(start, end)); strings.Contains(text, "running") {
			t.Errorf("after %s there stands\n%s", end.tool, text)
		}
	}
}

func TestAFolderIsGivenOnlyWhileItHolds(t *testing.T) {
	first := bash("cd /srv && ls", "")
	checkStories(t, work.State, []story{
		{after(first, bash("(cd /mill && make)", "")), "The last command that named a folder ran in /srv (m1)"},
		{after(first, powerShell(`Push-Location D:\shop; make`, "")), "The last command that named a folder ran in D:/shop (m2)"},
		{after(first, bash("ls\ncd /mill", "")), "The last command that named a folder ran in /mill (m2)"},
		{after(first, bash("cd web", "")), ""},
		{after(first, bash("cd $MILL", "")), ""},
		{after(first, failing("cd /mill", "bash: cd: /mill: No such file or directory")), ""},
	})
}

func TestARefusalStandsUntilTheCallIsMade(t *testing.T) {
	refused := call{tool: "Bash", args: object{"command": "git push"}, output: "The user doesn't want to proceed with this tool use.", failed: true}
	checkStories(t, work.Refused, []story{
		{after(refused, bash("git push other", "")), "m1 `git push` → refused: The user doesn't want to proceed with this tool use."},
		{after(refused, bash("make test && git push | tail", "")), ""},
	})
}
