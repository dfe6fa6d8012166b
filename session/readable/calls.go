package readable

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"condenser/condense"
	"condenser/condense/action"
	"condenser/internal/chat"
)

// A verb says that something was done, or that it was only tried.
type verb struct{ did, tried string }

var (
	verbs = map[chat.Purpose]verb{
		chat.Shell: {"Ran", "run"}, chat.Reading: {"Read", "read"}, chat.Editing: {"Edited", "edit"}, chat.Asking: {"Asked", "ask"},
		chat.Planning: {"Updated the todos", "update the todos"}, chat.Proposing: {did: "Proposed"},
		chat.Delegating: {"Delegated", "delegate"}, chat.Loading: {"Loaded the skill", "load the skill"},
	}
	editVerbs = map[action.Kind]verb{action.Write: {"Wrote", "write"}, action.Delete: {"Deleted", "delete"}, action.Move: {"Moved", "move"}}
	// lookingVerbs go by a word in the name of a tool that looks something up.
	lookingVerbs = map[string]verb{
		"grep": {"Searched for", "search for"}, "search": {"Searched for", "search for"}, "glob": {"Looked for", "look for"}, "find": {"Looked for", "look for"},
		"fetch": {"Fetched", "fetch"},
	}
	lookingWord = regexp.MustCompile(`grep|search|glob|find|fetch`)
	endings     = map[chat.Ending]string{
		chat.Failed: "failed", chat.Refused: "refused", chat.Interrupted: "interrupted", chat.Running: "left running", chat.Held: "awaited approval",
	}
)

func (s *step) outcome() chat.Outcome {
	if s.exchange.Result == nil {
		return chat.Outcome{}
	}
	return s.exchange.Result.Outcome(s.exchange.Action.Action)
}

// relative spells the paths in a text from a folder.
func relative(text, folder string) string {
	if len(folder) <= len("/") {
		return text
	}
	return strings.NewReplacer("cd "+folder+" && ", "", folder+"/", "", folder+`\`, "").Replace(text)
}

func (s *step) sayCall(row *Row, folder string) {
	a, outcome := s.exchange.Action, s.outcome()
	if a.Purpose == chat.Concluding && a.Subject != "" {
		row.Kind, row.Text = "model", gist(a.Subject)
		return
	}
	said := s.phrase()
	row.Verb, row.Text, row.IsCode, row.Failed = said.did, condense.Abridge(relative(said.text, folder), gistLength), said.isCode, outcome.Ending.WentWrong()
	if said.place != "" {
		row.Place = condense.Abridge(strings.TrimSuffix(relative(said.place+"/", folder), "/"), gistLength)
	}
	ran := a.Purpose == chat.Shell || a.Jobs != nil
	switch {
	case said.tried == "":
	case s.exchange.Result == nil:
		row.Verb = "Asked to " + said.tried
	case outcome.Ending.NeverRan(), row.Failed && !ran:
		row.Verb = "Tried to " + said.tried
	}
	var answers []string
	for _, answer := range s.exchange.Answers() {
		answers = append(answers, answer.Text)
	}
	row.Outcome = cmp.Or(endings[outcome.Ending], condense.Abridge(strings.Join(answers, "; "), gistLength/4))
	if outcome.Exit != "" && ran {
		row.Outcome = "exit " + outcome.Exit
	}
	for _, edit := range a.Edits {
		for _, line := range diffOf(edit) {
			switch line.Kind {
			case "added":
				row.Added++
			case "removed":
				row.Removed++
			}
		}
	}
}

// A phrase says what a call asked for, of what, and where.
type phrase struct {
	verb
	text, place string
	isCode      bool
}

// onFiles names one file apart from its folder, and several by their names alone.
func onFiles(said verb, paths []string) phrase {
	p := phrase{verb: said, isCode: true}
	var names []string
	for _, path := range slices.Compact(slices.Clone(paths)) {
		at := strings.LastIndexAny(strings.TrimRight(path, `/\`), `/\`)
		names, p.place = append(names, path[at+1:]), path[:max(at, 0)]
	}
	if p.text = strings.Join(names, ", "); len(names) > 1 {
		p.place = ""
	}
	return p
}

func (s *step) phrase() phrase {
	a, args := s.exchange.Action, gjson.Parse(s.call.Args)
	subject := strings.TrimSpace(strings.TrimPrefix(a.Subject+" ", a.Tool+" "))
	switch looking := lookingVerbs[lookingWord.FindString(strings.ToLower(a.Tool))]; {
	case len(a.Edits) > 0:
		return editPhrase(a.Edits)
	case a.Purpose == chat.Reading && len(a.Reads) > 0:
		return onFiles(verbs[a.Purpose], a.Reads)
	case a.Purpose == chat.Planning:
		return phrase{verb: verbs[a.Purpose], text: todoProgress(s.todos)}
	case a.Purpose == chat.Shell && subject != "":
		return phrase{verb: verbs[a.Purpose], text: a.Subject, isCode: true}
	case a.Purpose == chat.Delegating && a.Jobs == nil:
		return phrase{verb: verbs[a.Purpose], text: gist(cmp.Or(chat.First(args, "description", "message", "prompt", "task").Str, subject))}
	case a.Purpose == chat.Asking, a.Purpose == chat.Proposing, a.Purpose == chat.Loading:
		return phrase{verb: verbs[a.Purpose], text: gist(subject)}
	case a.Looks && looking.did != "" && subject != "" && !strings.HasPrefix(a.Tool, "mcp"):
		place := args.Get("path").Str
		return phrase{looking, strings.TrimSuffix(subject, " "+place), place, true}
	case a.Jobs != nil && a.Purpose != chat.Acting && (s.outcome().Exit != "" || s.outcome().Ending == chat.Running):
		return phrase{verb: verb{"Checked on", "check on"}, text: "job " + strings.Join(a.Jobs, ", ")}
	}
	// A tool that only passes a call on to a server names the real one.
	tool := cmp.Or(args.Get("tool_name").Str, strings.TrimPrefix(a.Tool, "mcp__"))
	return phrase{verb: verb{"Used " + spaced(tool), "use " + spaced(tool)}, text: strings.TrimPrefix(subject, tool)}
}

func editPhrase(edits []action.Edit) phrase {
	var paths []string
	for _, edit := range edits {
		paths = append(paths, edit.Path)
	}
	if first := edits[0]; first.Kind == action.Move && len(edits) <= 2 {
		return phrase{verb: editVerbs[action.Move], text: first.Path + " to " + first.To, isCode: true}
	}
	said := editVerbs[edits[0].Kind]
	if said.did == "" || slices.ContainsFunc(edits, func(edit action.Edit) bool { return edit.Kind != edits[0].Kind }) {
		said = verbs[chat.Editing]
	}
	return onFiles(said, paths)
}

func todoProgress(list []chat.Todo) string {
	left := slices.DeleteFunc(slices.Clone(list), func(todo chat.Todo) bool { return todo.State == chat.Done })
	switch {
	case len(list) == 0:
		return ""
	case len(left) == 0:
		return "all done"
	}
	return fmt.Sprintf("%d of %d done; next: %s", len(list)-len(left), len(list), left[0].Text)
}

var todoKinds = map[chat.Progress]string{chat.Open: "open", chat.Started: "started", chat.Done: "done"}

func (s *step) callNodes(folder string) (nodes []Node) {
	a, outcome := s.exchange.Action, s.outcome()
	switch {
	case slices.ContainsFunc(a.Edits, func(edit action.Edit) bool { return edit.Hunks != nil }):
		for _, edit := range a.Edits {
			const mostLines = 2000
			lines := diffOf(edit)
			if nodes = append(nodes, Node{"diff", relative(edit.Path, folder), lines[:min(len(lines), mostLines)]}); len(lines) > mostLines {
				nodes = append(nodes, leaf("note", "The original goes on."))
			}
		}
	case a.Purpose == chat.Shell:
		nodes = block("", a.Subject)
	case a.Purpose == chat.Proposing, a.Purpose == chat.Concluding:
		nodes = prose(a.Subject)
	case a.Purpose == chat.Planning && s.todos != nil:
		for _, todo := range s.todos {
			nodes = append(nodes, leaf(todoKinds[todo.State], todo.Text))
		}
	default:
		nodes = fields(gjson.Parse(s.call.Args), 0)
	}
	output := strings.TrimSpace(outcome.Output)
	isFiles := a.Purpose == chat.Shell || a.Purpose == chat.Reading
	switch {
	case output != "" && !outcome.Ending.WentWrong() && (a.Purpose == chat.Editing || a.Purpose == chat.Planning):
		nodes = append(nodes, Node{"fold", "Result", block("", output)})
	case !isFiles && gjson.Valid(output) && gjson.Parse(output).Type == gjson.JSON:
		nodes = append(append(nodes, leaf("note", "Result")), fields(gjson.Parse(output), 0)...)
	case output != "" && (a.Purpose == chat.Delegating || a.Purpose == chat.Proposing || a.Purpose == chat.Loading):
		nodes = append(append(nodes, leaf("note", "Result")), prose(output)...)
	default:
		nodes = append(nodes, block("Result", cmp.Or(outcome.Output, outcome.Reason))...)
	}
	return nodes
}
