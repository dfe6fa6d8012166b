package agent

import (
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"condenser/internal/chat"
)

func TestOutcomesLoseTheirWrapping(t *testing.T) {
	for text, want := range map[string]chat.Outcome{
		"Chunk ID: 1\nProcess exited with code 2\nOutput:\nboom":    {Output: "boom", Exit: "2", Ending: chat.Failed},
		"Chunk ID: 1\nProcess running with session ID 9\nOutput:\n": {Job: "9", Ending: chat.Running},
		`{"output":"fine","metadata":{"exit_code":0}}`:              {Output: "fine", Exit: "0", Ending: chat.Succeeded},
		"boom\n\nCommand exited with code 1":                        {Output: "boom", Exit: "1", Ending: chat.Failed},
		"<returncode>1</returncode>\n<output>\nboom\n</output>":     {Output: "boom", Exit: "1", Ending: chat.Failed},
		"[execute_command for 'a\nb'] Result:\nCommand executed in terminal within working directory '/a'. Exit code: 0\nOutput:\nfine": {Output: "fine", Exit: "0", Ending: chat.Succeeded},
	} {
		if got := anyAgent.Outcome(chat.Action{Purpose: chat.Shell}, chat.Part{Text: text, Inline: true}); got.Evidence == chat.Guessed || !cmp.Equal(got, want, cmpopts.IgnoreFields(want, "Evidence")) {
			t.Errorf("%q: got %+v", text, got)
		}
	}
}

func TestAnEndingRestsOnTheBestEvidence(t *testing.T) {
	const command, edit, refusal = `{"command":"cat log"}`, `{"path":"a","content":"b"}`, "The user denied this operation."
	for _, c := range []struct {
		tool, args string
		result     chat.Part
		ending     chat.Ending
		evidence   chat.Evidence
	}{
		{"Bash", command, chat.Part{Text: refusal, Cleared: true}, chat.Succeeded, chat.Stated},
		{"Bash", command, chat.Part{Text: "a\nExit code 3", Cleared: true}, chat.Succeeded, chat.Stated},
		{"Bash", command, chat.Part{Text: `{"status":"denied","output":""}`, Cleared: true}, chat.Succeeded, chat.Stated},
		{"Bash", command, chat.Part{Text: "Sign-in blocked by policy"}, chat.Returned, chat.Guessed},
		{"Bash", command, chat.Part{Text: "Sign-in blocked by policy", Failed: true}, chat.Failed, chat.Stated},
		{"Bash", command, chat.Part{Text: refusal, Failed: true}, chat.Refused, chat.Profiled},
		{"bash", command, chat.Part{Text: "Tool execution was blocked", Failed: true}, chat.Refused, chat.Profiled},
		{"run_shell_command", command, chat.Part{Text: "Tool execution denied by policy.", Failed: true}, chat.Refused, chat.Profiled},
		{"run_commands", command, chat.Part{Text: `{"error":"Tool run_commands was blocked by a runtime hook"}`}, chat.Refused, chat.Profiled},
		{"terminal", command, chat.Part{Text: refusal, Cleared: true}, chat.Returned, chat.Guessed},
		{"terminal", command, chat.Part{Text: refusal + "\n[exit code: 0]"}, chat.Succeeded, chat.Stated},
		{"terminal", `{"command":"make; echo exit status $?"}`, chat.Part{Text: "exit status 2"}, chat.Returned, chat.Guessed},
		{"exec_command", command, chat.Part{Text: "Chunk ID: 1\nProcess exited with code 0\nOutput:\n" + refusal}, chat.Succeeded, chat.Stated},
		{"fetch_page", `{"url":"a"}`, chat.Part{Text: `{"status":"rejected"}`}, chat.Returned, chat.Guessed},
		{"fetch_page", `{"url":"a"}`, chat.Part{Text: "Error: what it means", Cleared: true}, chat.Succeeded, chat.Stated},
		{"put_text", edit, chat.Part{Text: "Saved."}, chat.Returned, chat.Guessed},
		{"put_text", edit, chat.Part{Text: "Saved.", Cleared: true}, chat.Succeeded, chat.Stated},
		{"edit", edit, chat.Part{Text: "Edit applied successfully.\nreturn code 1"}, chat.Succeeded, chat.Profiled},
		{"ExitPlanMode", `{}`, chat.Part{Text: "Keep planning.", Cleared: true}, chat.Returned, chat.Guessed},
	} {
		got := anyAgent.Outcome(anyAgent.Action(chat.Part{Kind: chat.Call, Tool: c.tool, Args: c.args}), c.result)
		if got.Ending != c.ending || got.Evidence != c.evidence {
			t.Errorf("%s, %+v: got %+v", c.tool, c.result, got)
		}
	}
}

func TestAWaitSaysWhetherItsJobHasEnded(t *testing.T) {
	for text, want := range map[string]bool{
		"Script completed\nWall time 0.0 seconds\nOutput:\nrye":            true,
		"Script failed\nWall time 0.0 seconds\nOutput:\nScript error:\nno": true,
		"Script running with cell ID 7\nWall time 9.0 seconds\nOutput:\n":  false,
		"Chunk ID: 2\nProcess exited with code 1\nOutput:\n":               true,
		"<status>killed</status>":                                          true,
		"<status>running</status>":                                         false,
		"Job 7 has finished.":                                              true,
		"kneading":                                                         false,
	} {
		got := anyAgent.Outcome(anyAgent.Action(chat.Part{Kind: chat.Call, Tool: "wait", Args: `{"cell_id":"7"}`}), chat.Part{Text: text})
		if got.Ended != want || (!want && got.Ending == chat.Succeeded) {
			t.Errorf("%q: got %+v", text, got)
		}
	}
}

func TestTodoListsOfAnyAgent(t *testing.T) {
	for _, calls := range [][][2]string{
		{{"TodoWrite", `{"todos":[{"content":"a","status":"completed"},{"content":"b","status":"in_progress"}]}`}},
		{{"update_plan", `{"plan":[{"step":"a","status":"completed"},{"step":"b","status":"in_progress"}]}`}},
		{
			{"sql", `{"description":"Plan","query":"INSERT INTO todos (id, title) VALUES ('x', 'a'), ('y', 'b'), ('z', 'c; (d)')"}`},
			{"sql", `{"description":"Go","query":"UPDATE todos SET status = 'done' WHERE id = 'x'; UPDATE todos SET status='in_progress' WHERE id IN ('y'); DELETE FROM todos WHERE id = 'z';"}`},
		},
		{{"update_todo_list", `{"todos":"[x] a\n[-] b"}`}},
		{{"read_file", `{"path":"x","task_progress":"- [x] a\n- [-] b"}`}},
		{
			{"TaskCreate", `{"subject":"a"}`}, {"TaskCreate", `{"subject":"b"}`}, {"TaskCreate", `{"subject":"c"}`},
			{"TaskUpdate", `{"taskId":"1","status":"completed"}`}, {"TaskUpdate", `{"taskId":2,"status":"in_progress"}`}, {"TaskUpdate", `{"taskId":"3","status":"deleted"}`},
		},
	} {
		var list []chat.Todo
		for _, call := range calls {
			list, _ = anyAgent.Todos(list, chat.Part{Tool: call[0], Args: call[1]}, "")
		}
		same := func(a, b chat.Todo) bool { return a.Text == b.Text && a.State == b.State }
		if !slices.EqualFunc(list, []chat.Todo{{Text: "a", State: chat.Done}, {Text: "b", State: chat.Started}}, same) {
			t.Errorf("%s: got %v", calls[0][0], list)
		}
	}
}
