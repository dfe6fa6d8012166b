package work_test

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"condenser/condense/action"
	"condenser/condense/work"
	"condenser/internal/agent"
	"condenser/internal/chat"
	"condenser/internal/fuzzing"
)

type object = map[string]any

// A call is a tool call with its result.
type call struct {
	tool   string
	args   object
	output string
	failed bool
}

func bash(command, output string) call {
	return call{tool: "Bash", args: object{"command": command}, output: output}
}

func failing(command, output string) call {
	return call{tool: "Bash", args: object{"command": command}, output: "Exit code 1\n" + output, failed: true}
}

func powerShell(command, output string) call {
	return call{tool: "powershell", args: object{"command": command}, output: output + "\n<shellId: 1 completed with exit code 0>"}
}

func edit(file, before, after string) call {
	return call{tool: "Edit", args: object{"file_path": file, "old_string": before, "new_string": after}, output: "The file " + file + " has been updated."}
}

func write(file, text string) call {
	return call{tool: "Write", args: object{"file_path": file, "content": text}, output: "File created successfully at: " + file}
}

// logOf gives the calls the handles m1, m2 and so on.
func logOf(calls ...call) *work.Log {
	log := work.NewLog()
	for at, c := range calls {
		args, _ := json.Marshal(c.args)
		message := chat.Message{Role: chat.Assistant, Blocks: []chat.Part{{Kind: chat.Call, Author: chat.Model, Tool: c.tool, Args: string(args)}}}
		message.Parts = message.Blocks
		agent.Attribute(&message)
		part, place := message.Parts[0], work.Place{At: at, Handle: fmt.Sprint("m", at+1)}
		act := action.Of(part)
		result := chat.Part{Kind: chat.Result, Text: c.output, Failed: c.failed, Interpreter: part.Interpreter}
		log.Add(work.Call{Part: part, Action: act, Outcome: new(result.Outcome(act.Action)), Made: place, Answered: place})
	}
	return log
}

func allGone(int) bool { return true }

// A story is some calls, and the lines of one list in their second wording.
type story struct {
	calls []call
	want  string
}

func after(calls ...call) []call { return calls }

func checkStories(t *testing.T, kind work.Kind, stories []story) {
	t.Helper()
	for _, s := range stories {
		var lines []string
		for _, line := range logOf(s.calls...).Lists(allGone)[kind].Lines {
			lines = append(lines, strings.TrimPrefix(line.Wordings[min(1, len(line.Wordings)-1)], "- "))
		}
		if got := strings.Join(lines, "\n"); got != s.want {
			t.Errorf("after %v\n got %s\nwant %s", s.calls[len(s.calls)-1].args, got, s.want)
		}
	}
}

func seenIn(log *work.Log) string {
	var texts []string
	for _, seen := range log.Seen() {
		texts = append(texts, seen.Lead+": "+seen.Text)
	}
	return strings.Join(texts, "\n")
}

// allOf is every text that a log gives out.
func allOf(log *work.Log) string {
	texts := []string{seenIn(log), log.Root()}
	for _, list := range log.Lists(allGone) {
		for _, line := range list.Lines {
			texts = append(append(texts, list.Heading), line.Wordings...)
		}
	}
	return strings.Join(texts, "\n")
}

func TestOnlyWhatStillHoldsIsSeen(t *testing.T) {
	log := logOf(
		edit("oven.py", "heat = 1", "heat = 2\nfan = True"), edit("oven.py", "heat = 2", "heat = 3"),
		write("trial.py", "print(1)"), bash("rm trial.py", ""),
		failing("make check", "error: too cold"), bash("make check", "ERROR: expected\n4 passed"),
		bash("cat oven.py", "heat = 3"), call{tool: "Grep", args: object{"pattern": "flour"}, output: "No matches found"}, bash("grep -n fan oven.py", "2:fan = True"),
		call{tool: "Agent", args: object{"description": "Compare mills"}, output: "Take the south one.\nIt is open."},
	)
	want := "m1 edit of oven.py: fan = True\nm2 edit of oven.py: heat = 3\nm6 `make check` → ok: 4 passed\n" +
		"m9 `grep -n fan oven.py`: 2:fan = True\nm10 `Agent Compare mills`: Take the south one.\nIt is open."
	if got := seenIn(log); got != want {
		t.Errorf("got\n%s\nwant\n%s", got, want)
	}
}

func TestNoTextHoldsASecret(t *testing.T) {
	const secret = "q7Rw2LxZ0pVt9KbN"
	for _, c := range []call{
		failing("cd /srv && sshpass -p "+secret+" ssh shop 'make deploy'", "password="+secret),
		failing("echo "+secret+" | sudo -S make install", "no"),
		bash("curl -u me:"+secret+" -X POST https://mill.test", `{"id":7,"token":"`+secret+`"}`),
		bash(`sh -c "mysql -p`+secret+` shop && make test"`, "1 passed"),
		bash("echo API_TOKEN="+secret+" >> .env", ""),
		bash("sed -i 's/changeme/"+secret+"/' passwords.env", ""),
		edit("app.yml", "password: old"+secret, "password: "+secret),
		edit("app.yml", "- name: DB_PASSWORD\n  value: changeme", "- name: DB_PASSWORD\n  value: "+secret),
		edit("app.yml", "changeme", secret),
		write("key.pem", "-----BEGIN PRIVATE KEY-----\n"+secret+secret+"\n-----END PRIVATE KEY-----"),
		{tool: "create_user", args: object{"name": "me", "password": secret}, output: "done"},
	} {
		if text := allOf(logOf(c)); strings.Contains(text, secret) {
			t.Errorf("%v gave\n%s", c.args, text)
		}
	}
}

func FuzzCalls(f *testing.F) {
	seeds := []fuzzing.Pattern{
		{Middle: "echo x > d§/a.go; rm -r e§; "}, {Middle: "echo x > a§; git stash; git stash pop; "}, {Start: "rm", Middle: " a§.go"}, {Start: "tee", Middle: " a§.go"},
		{Middle: "git commit -m § && "}, {Start: "go test ", Middle: "a/"}, {Middle: "mv a§ a§/b; "}, {Middle: "line §\n"}, {Middle: "func a§() {\n"}, {Middle: "@@\n-a§\n+b\n"},
		{Middle: "<<<<<<< SEARCH\n"}, {Middle: "git -C "}, {Start: "git checkout -- ", Middle: "a§ "},
	}
	fuzzing.Texts(f, seeds, func(t *testing.T, text string) {
		log := logOf(write("a.go", text), bash(text, text), failing(text, text), powerShell(text, ""), edit("a.go", text, text+"x"), edit(text, "a", "b"),
			call{tool: "apply_diff", args: object{"path": "a.go", "diff": text}})
		for _, list := range log.Lists(allGone) {
			for _, line := range list.Lines {
				if !strings.HasPrefix(line.Wordings[0], "- ") || strings.Contains(line.Wordings[0], "\n") {
					t.Errorf("a line is worded %q", line.Wordings[0])
				}
			}
		}
		log.Seen()
	})
}
