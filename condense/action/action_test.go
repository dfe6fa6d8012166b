package action

import (
	"fmt"
	"slices"
	"testing"

	"condenser/internal/chat"
)

func TestFilesAreFoundInAnyAgentsCalls(t *testing.T) {
	for _, c := range []struct{ tool, args, want string }{
		{"Read", `{"file_path":"/a/b.go"}`, "[/a/b.go] []"},
		{"edit", `{"path":"b.go","edits":[{"oldText":"a","newText":"b"}]}`, "[] [b.go]"},
		{"apply_patch", `{"input":"*** Begin Patch\n*** Update File: a b.go\n+x\n*** Add File: C:\\new\\c.go\n+y"}`, `[] [a b.go C:\new\c.go]`},
		{"shell", `{"command":["bash","-lc","nl -ba a.go | sed -n '1,9p'"]}`, "[a.go] []"},
		{"exec_command", `{"cmd":"sed -i '/import x/a from a.b' c.py && \\\n make 2>&1 >/dev/null"}`, "[] [c.py]"},
		{"bash", `{"command":"cat <<'EOF' > fix.py\ncat other.py > lost.py\nEOF"}`, "[] [fix.py]"},
		{"read_file", `{"args":"<file><path>a.ts</path></file><file><path>b.ts</path></file>"}`, "[a.ts b.ts] []"},
		{"replace_in_file", `{"path":"a.ts","diff":"x"}`, "[] [a.ts]"},
		{"str_replace_editor", `{"command":"view","path":"a.py"}`, "[a.py] []"},
		{"str_replace_editor", `{"command":"create","path":"a.py","file_text":"x"}`, "[] [a.py]"},
		{"mcp__fs__save", `{"filePath":"a.md","content":"x"}`, "[] [a.md]"},
		{"Grep", `{"pattern":"x","path":"a.go"}`, "[] []"},
	} {
		action := Of(chat.Part{Tool: c.tool, Args: c.args})
		var changed []string
		for _, change := range action.Changes {
			changed = append(changed, change.Path)
		}
		if got := fmt.Sprint(action.Reads, changed); got != c.want {
			t.Errorf("%s %s: got %s, want %s", c.tool, c.args, got, c.want)
		}
	}
}

func TestOutcomesLoseTheirWrapping(t *testing.T) {
	for text, want := range map[string]Outcome{
		"Chunk ID: 1\nProcess exited with code 2\nOutput:\nboom":    {Output: "boom", Exit: "2", Failed: true},
		"Chunk ID: 1\nProcess running with session ID 9\nOutput:\n": {Session: "9"},
		`{"output":"fine","metadata":{"exit_code":0}}`:              {Output: "fine", Exit: "0"},
		"boom\n\nCommand exited with code 1":                        {Output: "boom", Exit: "1", Failed: true},
		"<returncode>1</returncode>\n<output>\nboom\n</output>":     {Output: "boom", Exit: "1", Failed: true},
		"[execute_command for 'a\nb'] Result:\nCommand executed in terminal within working directory '/a'. Exit code: 0\nOutput:\nfine": {Output: "fine", Exit: "0"},
	} {
		if got := OutcomeOf(Shell, chat.Part{Text: text, Inline: true}); got != want {
			t.Errorf("%q: got %+v", text, got)
		}
	}
}

func TestTodoListsOfAnyAgent(t *testing.T) {
	for _, calls := range [][][2]string{
		{{"TodoWrite", `{"todos":[{"content":"a","status":"completed"},{"content":"b","status":"in_progress"}]}`}},
		{{"update_plan", `{"plan":[{"step":"a","status":"completed"},{"step":"b","status":"in_progress"}]}`}},
		{{"update_todo_list", `{"todos":"[x] a\n[-] b"}`}},
		{{"read_file", `{"path":"x","task_progress":"- [x] a\n- [-] b"}`}},
		{
			{"TaskCreate", `{"subject":"a"}`}, {"TaskCreate", `{"subject":"b"}`}, {"TaskCreate", `{"subject":"c"}`},
			{"TaskUpdate", `{"taskId":"1","status":"completed"}`}, {"TaskUpdate", `{"taskId":2,"status":"in_progress"}`}, {"TaskUpdate", `{"taskId":"3","status":"deleted"}`},
		},
	} {
		var list []Todo
		for _, call := range calls {
			list, _ = Todos(list, chat.Part{Tool: call[0], Args: call[1]}, "")
		}
		same := func(a, b Todo) bool { return a.Text == b.Text && a.State == b.State }
		if !slices.EqualFunc(list, []Todo{{"", "a", Done}, {"", "b", Started}}, same) {
			t.Errorf("%s: got %v", calls[0][0], list)
		}
	}
}

func TestProgramsLeaveOutLookups(t *testing.T) {
	got := Programs(`cd web && CI=1 npm run check -- -x | grep "a|b"; git diff; go test -run X ./...`)
	if !slices.Equal(got, []string{"npm run check", "go test"}) {
		t.Errorf("got %q", got)
	}
}

func FuzzShell(f *testing.F) {
	f.Add("a=b sed -i '' \"x\" 2>&1 >> a.b <<E \\\n")
	f.Fuzz(func(t *testing.T, line string) {
		Programs(line)
		if reads, writes := shellFiles(line); slices.Contains(reads, "") || slices.Contains(writes, "") {
			t.Error("a file has no name")
		}
	})
}
