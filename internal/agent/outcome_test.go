package agent

import (
	"slices"
	"testing"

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
		if got := (interpreter{}).Outcome(chat.Action{Purpose: chat.Shell}, chat.Part{Text: text, Inline: true}); got != want {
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
			list, _ = interpreter{}.Todos(list, chat.Part{Tool: call[0], Args: call[1]}, "")
		}
		same := func(a, b chat.Todo) bool { return a.Text == b.Text && a.State == b.State }
		if !slices.EqualFunc(list, []chat.Todo{{Text: "a", State: chat.Done}, {Text: "b", State: chat.Started}}, same) {
			t.Errorf("%s: got %v", calls[0][0], list)
		}
	}
}
