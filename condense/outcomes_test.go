package condense_test

import (
	"fmt"
	"strings"
	"testing"

	"condenser/condense"
)

func shell(tool, command, output string) call {
	return call{tool: tool, args: object{"command": command}, output: output}
}

func TestEachWayOfEndingHasItsOwnWord(t *testing.T) {
	for _, c := range []struct {
		call
		want string
	}{
		{bash("make test", "baked"), "ok"},
		{shell("terminal", "make test", "baked\n[exit code: 0]"), "ok"},
		{shell("terminal", "make test", "baked"), "exit status not shown"},
		{bash("make test | tail -1", "baked"), "exit status not shown"},
		{bash("make test | tail -1", "2 errors in the dough"), "printed errors"},
		{bash("make test; echo end", "make: *** [bread] Error 2\nend"), "printed errors"},
		{shell("terminal", "make test", `{"stdout":"","stderr":"no flour","exit_code":3}`), "exit 3: no flour"},
		{shell("run_shell_command", "make test", "Output: no flour\nExit Code: 2\nProcess Group PGID: 7"), "exit 2: no flour"},
		{shell("run_shell_command", "make test", "Command: make test\nDirectory: (root)\nOutput: no flour\nError: (none)\nExit Code: 2\nSignal: (none)\nProcess Group PGID: 7"), "exit 2: no flour"},
		{shell("bash", "make test", "no flour\n<shellId: 3 completed with exit code 1>"), "exit 1: no flour"},
		{shell("execute_command", "make test", `{"status":"denied","message":"The user denied this operation."}`), "refused: The user denied"},
		{shell("exec_command", "make test", "exec command rejected by user"), "refused"},
		{shell("run_shell_command", "make test", "[Operation Cancelled] Reason: User denied execution."), "refused"},
		{shell("terminal", "make test", "This call was blocked by a kitchen policy."), "outcome unknown: This call was blocked by a kitchen policy"},
		{shell("terminal", "make test", "Cancelled by the user."), "outcome unknown: Cancelled by the user."},
		{shell("bash", "make test", "kneading\n\nCommand aborted"), "interrupted: Command aborted"},
		{shell("terminal", "make test", "Still running, as job 4471."), "outcome unknown: Still running, as job 4471."},
		{bash("make test", "oven 2 is still running"), "ok"},
		{shell("terminal", "make test", `{"stdout":"kneading","interrupted":true}`), "interrupted"},
		{bash(`ssh shop "make | tail"`, "baked"), "exit status not shown"},
		{shell("terminal", "make test", "no flour\n[Command finished with exit code 3]"), "exit 3"},
		{shell("terminal", "make test", `{"stdout":"no flour","exitStatus":3}`), "exit 3: no flour"},
		{shell("start_process", "make test", "Process started with PID 4471\nProcess 4471 has finished"), "exit status not shown"},
	} {
		s := newScript()
		s.human("Bake.")
		s.run(c.call)
		wantIn(t, recordOf(t, s), "` → "+c.want)
	}
}

func TestAFileIsChangedOnlyIfTheEditWorked(t *testing.T) {
	for output, want := range map[string]string{
		"Successfully wrote 12 bytes to errors/rye.md": "- errors/rye.md (m2)",
		"Fertig gebacken":                              "unconfirmed): Fertig gebacken",
		"Dry run: would have updated 1 file":           "unconfirmed): Dry run",
		"Could not find the text in errors/rye.md":     "unconfirmed): Could not find",
		"The edit was declined.":                       "unconfirmed): The edit was declined.",
		"Error: no such text":                          "`edit errors/rye.md` → failed",
		`{"success":false,"error":"the disk is full"}`: "`edit errors/rye.md` → failed: the disk is full",
		"patch rejected by user":                       "`edit errors/rye.md` → refused",
	} {
		s := newScript()
		s.human("Bake.")
		s.run(call{tool: "modify_text", args: object{"absolutePath": "errors/rye.md", "content": "x"}, output: output, unflagged: true})
		text := recordOf(t, s)
		wantIn(t, text, want)
		if strings.Contains(want, "`edit") {
			wantTimes(t, text, 0, "Files changed")
		}
	}
}

func TestAShellChangesAFileOnlyIfItRan(t *testing.T) {
	s := newScript()
	s.human("Bake.")
	s.run(shell("execute_command", "echo x > rye.md", "The user denied this operation."))
	s.run(bash("echo x > draft.md", ""))
	s.run(bash("rm draft.md", ""))
	text := recordOf(t, s)
	wantIn(t, text, "Files changed:\n- Written, and deleted again: draft.md\n\n", "`echo x > rye.md` → refused")
}

func TestNativeCallsMayBeAnsweredWithText(t *testing.T) {
	s := newScript()
	s.human("<task>Bake.</task>")
	s.run(
		call{tool: "execute_command", args: object{"command": "make test"}, unanswered: true},
		call{tool: "write_to_file", args: object{"absolutePath": "/shop/rye.md", "content": "x"}, unanswered: true},
	)
	s.blocks("[write_to_file for '/shop/rye.md'] Result:\nThe content was successfully saved.", "[execute_command for 'make test'] Result:", "The user denied this operation.")
	wantIn(t, recordOf(t, s), "- /shop/rye.md (m2)", "`make test` → refused")
}

func TestAnErrorStaysUntilTheWorkIsRunAgain(t *testing.T) {
	s := newScript()
	s.human("Bake.")
	s.run(failing("make rye", "error: no rye until Monday"), failing("make spelt", "error: no spelt"))
	s.run(unflagged(shell("Bash", "make rye", "The user denied this operation.")), bash("make spelt", "baked"))
	errors := checksOf(t, s)
	wantIn(t, errors, "no rye until Monday")
	wantTimes(t, errors, 0, "no spelt")
}

func TestJobsKeepTheirIDsUntilTheyEnd(t *testing.T) {
	const id = "k7x42"
	for _, c := range []struct {
		start call
		end   func(*script)
	}{
		{
			bash("make proof", "Command running in background with ID: "+id+". Output is being written to a file."),
			func(s *script) {
				s.human("<task-notification>\n<task-id>" + id + "</task-id>\n<status>failed</status>\n<summary>It fell.</summary>\n</task-notification>")
			},
		},
		{
			call{tool: "exec_command", args: object{"cmd": "make proof"}, output: "Chunk ID: 1\nProcess running with session ID " + id + "\nOutput:\n"},
			func(s *script) {
				s.run(call{tool: "write_stdin", args: object{"session_id": id}, output: "Chunk ID: 2\nProcess exited with code 0\nOutput:\n"})
			},
		},
		{
			call{tool: "spawn_agent", args: object{"message": "Proof the dough."}, output: `{"agent_id":"` + id + `"}`},
			func(s *script) {
				s.run(call{tool: "wait_agent", args: object{"targets": []string{id}}, output: `{"status":{"` + id + `":{"completed":"It rose."}},"timed_out":false}`})
			},
		},
		{
			call{tool: "terminal", args: object{"command": "make proof", "background": true}, output: `{"output":"started","session_id":"` + id + `"}`},
			func(s *script) { s.run(call{tool: "kill_terminal", args: object{"id": id}, output: "gone"}) },
		},
	} {
		s := newScript()
		s.human("Bake.")
		s.run(c.start)
		wantIn(t, recordOf(t, s), "Left running, and no end was reported", ", id "+id+"\n")
		c.end(s)
		wantTimes(t, recordOf(t, s), 0, "Left running", "left running")
	}
}

func TestASubAgentsLateReportIsKept(t *testing.T) {
	s := newScript()
	s.human("Bake.")
	s.run(call{tool: "Agent", args: object{"description": "Compare mills", "run_in_background": true}, output: "Async agent launched successfully.\nagentId: a77 (internal)"})
	s.human("<task-notification>\n<task-id>a77</task-id>\n<status>completed</status>\n<result>The north mill is closed.\nUse the south one.</result>\n</task-notification>")
	wantIn(t, recordOf(t, s), "`Agent Compare mills`", "The north mill is closed.")
}

func TestWhatACallMadeIsKept(t *testing.T) {
	s := newScript()
	s.human("Bake.")
	ticket := `{"issue":{"description":"` + strings.Repeat("long ", 200) + `","key":"OVEN-12"}}`
	s.run(call{tool: "mcp__board__createIssue", args: object{"title": "Mend the oven"}, output: ticket})
	s.run(bash("gh pr create --fill", strings.Repeat("a warning\n", 30)+"https://git.test/shop/pull/9"))
	s.run(call{tool: "mcp__mail__send", args: object{"to": "mill"}, output: `{"ok":false,"error":"no such address"}`})
	text := recordOf(t, s)
	effects := listUnder(text, "Calls meant to have a lasting effect")
	wantIn(t, effects, "Mend the oven", "OVEN-12", "https://git.test/shop/pull/9")
	wantTimes(t, effects, 0, "mail")
	wantIn(t, text, "failed: no such address")
}

func TestThePlanOrSkillBeingFollowedIsKeptWhole(t *testing.T) {
	steps := "# The plan\n"
	for step := range 30 {
		steps += fmt.Sprintf("%d. Fold the dough for the %dth time, and let it rest.\n", step+1, step+1)
	}
	for _, takeUp := range []func(*script){
		func(s *script) {
			s.run(call{tool: "ExitPlanMode", args: object{"plan": steps}, output: "User has approved your plan."})
		},
		func(s *script) {
			s.run(call{tool: "ExitPlanMode", args: object{}, output: "User has approved your plan.\n\n## Approved Plan (edited by user):\n" + steps})
		},
		func(s *script) { s.run(call{tool: "present_plan", args: object{"plan": steps}, output: "Accepted."}) },
		func(s *script) {
			s.agent(steps)
			s.human("ok, go ahead")
		},
		func(s *script) {
			s.agent("<proposed_plan>\n" + steps + "</proposed_plan>")
			s.human("Does it need salt?")
			s.agent("No.")
			s.human("Implement the plan.")
		},
		func(s *script) { s.run(call{tool: "use_skill", args: object{"name": "folding"}, output: steps}) },
		func(s *script) { s.run(bash("cat skills/folding/SKILL.md", steps)) },
	} {
		s := newScript()
		s.human("Bake.")
		takeUp(s)
		wantIn(t, between(recordOf(t, s), "being_followed"), steps)
	}

	s := newScript()
	s.human("Bake.")
	s.run(call{tool: "ExitPlanMode", args: object{"plan": steps}, output: "The user doesn't want to proceed with this tool use.", failed: true})
	text := recordOf(t, s)
	wantTimes(t, text, 0, "being_followed")
	wantIn(t, text, "`ExitPlanMode` → refused")
}

func TestAModeThatACallEndedDoesNotComeBack(t *testing.T) {
	s := newScript()
	s.blocks("<system-reminder>\nPlan mode is active. Change nothing.\n</system-reminder>", "Bake.")
	context := func() string {
		layer := condensed(t, s)
		return plainContext(s.request(condense.Layer{}, 4000), layer)
	}
	wantTimes(t, context(), 1, "Plan mode is active")
	s.run(call{tool: "ExitPlanMode", args: object{"plan": "Knead."}, output: "User has approved your plan."})
	wantTimes(t, context(), 0, "Plan mode is active")
}

func TestTheWorkingFolderIsKept(t *testing.T) {
	s := newScript()
	s.human("Bake.")
	s.run(call{tool: "switch_worktree", args: object{"name": "rye"}, output: "Now in /trees/rye"})
	s.run(bash("cd /trees/rye/web && make", ""))
	wantIn(t, recordOf(t, s), "working folder: m3 `switch_worktree rye` → Now in /trees/rye", "ran in /trees/rye/web")
}

func TestTheCallsInsideAScriptAreRecorded(t *testing.T) {
	script := func(source, ending, output string) call {
		return call{tool: "exec", args: object{"input": source}, output: "Script " + ending + "\nWall time 0.1 seconds\nOutput:\n" + output}
	}
	patch := func(file string) string { return `"*** Begin Patch\n*** Add File: ` + file + `\n+x\n*** End Patch"` }
	s := newScript()
	s.human("Bake.")
	s.run(script("text(await tools.apply_patch("+patch("rye.md")+"));", "completed", "{}"))
	s.run(script("const p = "+patch("oat.md")+"; await tools.apply_patch(p);", "completed", ""))
	s.run(script("await tools.apply_patch("+patch("spelt.md")+");", "failed", "Script error:\napply_patch verification failed: no room"))
	s.run(script(`await tools.exec_command({cmd: 'rm \'a b\'',});`, "failed", `Script error:`+"\n"+`exec_command failed: CreateProcess { message: "Rejected(policy)" }`))
	s.run(script("text(await tools.exec_command({cmd: `make test`, yield_time_ms: 10}));", "completed", `{"chunk_id":"1","exit_code":2,"output":"no flour"}`))
	s.run(script(`text(await tools.exec_command({"cmd":"make proof"}));`, "completed", `{"chunk_id":"2","session_id":471,"output":""}`))
	s.run(script(`await tools.update_plan({plan: [{step: "Glaze", status: "pending"}]}); await tools.exec_command({cmd: "make a"}); await tools.exec_command({cmd: "make b"})`,
		"completed", `{"exit_code":1,"output":"no a"}`+"\n"+`{"exit_code":0,"output":"b"}`))
	text := recordOf(t, s)
	wantIn(t, text, "- rye.md (m2)", "- oat.md (m4)", "`edit spelt.md` → failed: apply_patch", "`rm 'a b'` → refused", "`make test` → exit 2: no flour",
		"`make proof`, id 471", "make b` → exit 1", "[ ] Glaze")
	wantTimes(t, text, 0, "chunk_id", "tools.")
}

func TestARemarkInAnyLanguageIsNoSuccess(t *testing.T) {
	for _, remark := range []string{"L'utilisateur a refusé cette opération.", "用户拒绝了此操作", "Sorry, that is off limits", "Awaiting approval from the owner."} {
		for _, format := range formats {
			s := &script{format: format}
			s.human("Bake.")
			s.run(unflagged(bash("git push", remark)))
			s.run(call{tool: "Edit", args: object{"file_path": "rye.md", "new_string": "x"}, output: remark, unflagged: true})
			text := recordOf(t, s)
			wantIn(t, text, "`git push` → outcome unknown: "+remark, "unconfirmed): "+remark)
			wantTimes(t, text, 0, "rye.md (m4)", "rye.md\n")
		}
	}
}

func TestACallThatAwaitsApprovalHasNeitherWorkedNorFailed(t *testing.T) {
	s := newScript()
	s.human("Bake.")
	s.run(unflagged(shell("exec", "git push", "Approval required (id 4f2, full 4f2a).")))
	s.run(call{tool: "Write", args: object{"file_path": "rye.md", "content": "x"}, output: `{"status":"pending_approval"}`})
	text := recordOf(t, s)
	wantIn(t, text, "may not have run: m3 `git push`", "may not have run: m5 `edit rye.md`")
	wantTimes(t, text, 0, "→ ok", "failed", "Files changed", "lasting effect")

	s.run(bash("git push", ""))
	wantTimes(t, recordOf(t, s), 1, "may not have run")

	s = newScript()
	s.human("Bake.")
	s.run(call{tool: "create_order", args: object{"item": "rye"}, output: `{"id":7,"status":"pending_approval"}`})
	wantTimes(t, recordOf(t, s), 0, "may not have run")
}

func TestAPlanIsAcceptedOnlyIfTheAnswerSaysSo(t *testing.T) {
	const steps = "1. Feed the starter.\n2. Fold the dough.\n3. Bake it."
	for answer, want := range map[string]string{
		"Plan approved.":    "The plan that was accepted in m3",
		`{"approved":true}`: "The plan that was accepted in m3",
		"Keep planning.":    "may not have been accepted; the answer in m3 was “Keep planning.”",
		"That is too long.": "may not have been accepted",
	} {
		s := newScript()
		s.blocks(reminder("Plan mode is active."), "Bake.")
		s.run(call{tool: "request_approval", args: object{"plan": steps}, output: answer})
		layer := condensed(t, s)
		wantIn(t, between(layer.Text, "being_followed"), want, steps)
		wantIn(t, plainContext(s.request(layer, 4000), layer), "Plan mode is active.")
	}
}

func TestAFileThatWasMovedOrRestoredSaysSo(t *testing.T) {
	const moved = "Files changed:\n- shop/oat.md (m4, moved from shop/rye.md)"
	for _, c := range []struct {
		call
		want string
	}{
		{call{tool: "move_file", args: object{"source": "shop/rye.md", "destination": "shop/oat.md"}, output: "Moved."}, moved},
		{call{tool: "apply_patch", args: object{"input": "*** Update File: shop/rye.md\n*** Move to: shop/oat.md\n+x"}, output: "Success."}, moved},
		{bash("cd shop && git mv rye.md oat.md", ""), moved},
		{bash("git checkout -- shop/rye.md", ""), "- shop/rye.md (m4, taken back by git)"},
		{bash("git restore --staged shop/rye.md", ""), "- shop/rye.md (m2)"},
		{bash("rm shop/rye.md; echo x > shop/rye.md", ""), "- shop/rye.md (m4)"},
		{bash("cd /tmp && rm shop/rye.md", ""), "- shop/rye.md (m2)"},
	} {
		s := newScript()
		s.human("Bake.")
		s.run(editFile("shop/rye.md", "x"))
		s.run(c.call)
		wantIn(t, recordOf(t, s), c.want)
	}
}

func TestWordThatASubAgentStartedIsNoReport(t *testing.T) {
	const started = "[new_task in Code mode: 'Compare mills'] Result:\nSuccessfully created new task in Code mode"
	s := newScript()
	s.human("Bake.")
	s.agent("<new_task>\n<message>Compare mills</message>\n</new_task>")
	s.human("[new_task completed] Result: Use the south mill.")
	s.human(started)
	s.agent("<new_task>\n<message>Compare ovens</message>\n</new_task>")
	s.human(started)
	text := recordOf(t, s)
	wantIn(t, text, "mills` | Use the south mill.")
	wantTimes(t, text, 0, "Successfully created")
}

func TestAnAddressInAStackOrAFileIsNoReceiptAndAPanicIsAnError(t *testing.T) {
	noise := strings.Repeat("checking the oven\n", 10)
	s := newScript()
	s.human("Commit it.")
	s.run(bash("git commit -m rye | tail", noise+"source = \"git+https://oven.test/a\"\nat bake (https://oven.test/b)\n"+noise))
	s.run(bash("git push | tail", noise+"thread 'main' panicked at oven.rs:4\n"+noise))
	record := recordOf(t, s)
	wantTimes(t, record, 0, ": source", ": at bake")
	wantIn(t, record, "`git push | tail` → printed errors")
}
