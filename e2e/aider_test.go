package e2e

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"condenser/internal/llm/llmtest"
	"condenser/internal/tokens"
)

const (
	editTurns = 50
	pinned    = "The release of the Lapwing desk is frozen until Friday."
)

var changeRequest = regexp.MustCompile(`Give (\w+)\.py a new step\.`)

// editingAider works in a repository, so that it sends a map of it, and commits each edit.
func editingAider() agent {
	a := aider.at(1_047_576, strings.Replace(aiderCommand, "--no-git", "--no-auto-lint --no-pretty --no-stream", 1))
	a.typed = func(text string, _ bool) string { return text }
	a.env = append(slices.Clone(a.env), words("GIT_AUTHOR_NAME=Ann GIT_AUTHOR_EMAIL=ann@example.org GIT_COMMITTER_NAME=Ann GIT_COMMITTER_EMAIL=ann@example.org")...)
	return a
}

// edit is a model that adds a function to the module that it was last asked about, and explains itself at length.
func edit(request llmtest.Request) llmtest.Reply {
	asked := changeRequest.FindAllStringSubmatch(request.Text, -1)
	if !isTurn(request) || asked == nil {
		return llmtest.Reply{Text: "Add a step"}
	}
	module := asked[len(asked)-1][1]
	var text strings.Builder
	for line := range 20 {
		fmt.Fprintf(&text, "Case %d of %s needs the step, since its reading of %d would else be counted twice.\n", line, module, line*131+len(module))
	}
	fmt.Fprintf(&text, "\n%[1]s.py\n```python\n<<<<<<< SEARCH\n# More to come.\n=======\ndef %[1]s_step():\n    return %[1]s_start()\n>>>>>>> REPLACE\n```\n", module)
	return llmtest.Reply{Text: text.String()}
}

// editModules fills the project, and has aider open and change one module a turn. It returns the turns and the other requests.
func (m *machine) editModules(stem string, count int) (turns, others []llmtest.Request) {
	m.t.Helper()
	var typing []string
	for number := range count {
		module := fmt.Sprint(stem, number)
		m.write(m.project, module+".py", fmt.Sprintf("def %s_start():\n    return %s%d_start()\n\n\n# More to come.\n", module, stem, (number+1)%count))
		typing = append(typing, "/drop "+stem, "/add "+module+".py", "Give "+module+".py a new step.")
	}
	m.git("add", ".")
	m.git("commit", "--quiet", "--message", "Begin")
	before := len(m.provider.Requests())
	said := m.converse(m.agent.command, strings.Join(append(typing, "/exit"), "\n"))
	if commits := strings.Count(m.git("log", "--oneline"), "Add a step"); commits != count {
		m.t.Fatalf("it made %d commits of %d:\n%s", commits, count, tail(said))
	}
	for _, request := range m.provider.Requests()[before:] {
		if isTurn(request) {
			turns = append(turns, request)
		} else if !strings.Contains(request.System, "Git commit messages") {
			others = append(others, request)
		}
	}
	return turns, others
}

func TestAiderEditsAndMovesOn(t *testing.T) {
	a := editingAider()
	needs(t, a)
	compare(t, a, func(m *machine) []llmtest.Request {
		m.startProvider(edit)
		turns, summaries := m.editModules("gauge", editTurns)
		maps := map[string]bool{}
		for _, turn := range turns {
			maps[between(turn.Text, "Here are summaries of some files", "Ok, I won't")] = true
		}
		if len(summaries) == 0 || len(maps) < editTurns/2 {
			m.t.Fatalf("the story is too easy: it took %d summaries, and %d maps of the repository", len(summaries), len(maps))
		}
		m.t.Logf("%d summary calls", len(summaries))
		if !m.alone {
			m.checkOneTask()
			m.checkCostOfEditing(turns, summaries)
			m.checkAnotherProjectStartsClean()
		}
		return turns
	})
}

// checkCostOfEditing measures against the conversation as it would be stored once: each reply, and each turn's map and open file.
func (m *machine) checkCostOfEditing(turns, summaries []llmtest.Request) {
	chat, read, chapters := 0, 0, 0
	for _, turn := range turns {
		chat += tokens.Count(edit(turn).Text)
	}
	for _, summary := range summaries {
		// Now goes with each job, and reads the newest messages again.
		if piece, _ := llmtest.SummaryAsked(summary.Text); piece == llmtest.Chapter {
			read, chapters = read+summary.Tokens, chapters+1
		}
	}
	if chapters > editTurns/2 || read > 4*chat {
		m.t.Errorf("%d chapters read %d tokens, for a chat of %d", chapters, read, chat)
	}
	sent, stored := 0, 0
	for _, turn := range turns {
		sent += len(turn.Body)
	}
	files, _ := filepath.Glob(filepath.Join(m.dataDir(), "tasks", "*"))
	for _, file := range files {
		if info, err := os.Stat(file); err == nil {
			stored += int(info.Size())
		}
	}
	m.t.Logf("the chapters read %d tokens of a chat of %d; %d bytes were sent, and %d are stored", read, chat, sent, stored)
	if stored == 0 || stored > sent {
		m.t.Errorf("the task takes %d bytes, where all its requests together have %d", stored, sent)
	}
}

func (m *machine) checkAnotherProjectStartsClean() {
	m.condenser("pin", "--note", pinned)
	m.startProject(filepath.Join(filepath.Dir(m.project), "other"), "Summaries here are unsigned.")
	turns, others := m.editModules("valve", 2)
	for _, request := range slices.Concat(turns, others) {
		for _, foreign := range []string{"gauge", pinned, projectRule, condensedTag} {
			if strings.Contains(string(request.Body), foreign) || strings.Contains(request.Text, foreign) {
				m.t.Errorf("request %d, in the other project, holds %q", request.Number, foreign)
			}
		}
	}
}
