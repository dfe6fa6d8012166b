// Package action works out what a tool call did from its arguments and its shell command line: the files that it read
// and changed, and whether it has a lasting effect. It is pure: it runs no command, opens no file and has no locks.
package action

import (
	"cmp"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"condenser/condense/excerpt"
	"condenser/condense/shell"
	"condenser/internal/chat"
)

// Action is a call, understood. Its subject is the command, the words spoken, or the tool and its main arguments.
type Action struct {
	chat.Action
	// Edits are what the tool itself does to files. Those of a command line are in its steps.
	Edits []Edit
	Steps []Step
	// EndsIn is the folder to which a command line changes, from where it began.
	EndsIn string
	// OnlyViews says that the call does nothing but print files, and Unparsed that its command line could not be read.
	OnlyViews, Unparsed bool
}

// Of reads a call. It parses a command line once, so callers keep the result.
func Of(call chat.Part) Action {
	args := gjson.Parse(call.Args)
	action := Action{Action: call.Action()}
	action.Edits, action.OnlyViews = editsOf(action.Changes, args), action.Purpose == chat.Reading
	switch {
	case action.Purpose.Speaks():
	case action.Purpose == chat.Shell && action.Subject != "":
		action.readLine()
	default:
		action.Subject = strings.TrimSpace(action.Tool + " " + cmp.Or(action.Subject, strings.Join(appendValues(nil, args), "\n")))
	}
	return action
}

// OfReply reads the edits that a reply writes out, for its host to apply.
func OfReply(reply *chat.Message) Action {
	action := Action{Action: chat.Action{Purpose: chat.Editing}}
	for _, part := range reply.Parts {
		if part.Kind == chat.Text {
			action.Edits = append(action.Edits, editsOf(part.Action().Changes, gjson.Result{})...)
		}
	}
	return action
}

func (a *Action) readLine() {
	script := shell.Parse(a.Subject, strings.Contains(strings.ToLower(a.Tool), "powershell"))
	a.EndsIn, a.Unparsed = script.Folder, script.Unread
	detaches := false
	for _, command := range script.Commands {
		step := stepOf(command)
		a.Steps, a.Reads = append(a.Steps, step), append(a.Reads, step.reads()...)
		detaches = detaches || step.Detached
		if step.Program == "wait" || step.Kills() {
			detaches = false
		}
		for _, edit := range step.Edits {
			if edit.Kind == Write || edit.Kind == Modify {
				a.Changes = append(a.Changes, chat.Change{Path: edit.Path, Added: step.Input})
			}
		}
	}
	a.Background = a.Background || detaches
	doesMore := func(step Step) bool { return step.Role != Views && step.Program != "cd" }
	a.OnlyViews = !a.Unparsed && len(a.Changes) == 0 && !slices.ContainsFunc(a.Steps, doesMore)
}

// appendValues leaves out the names of arguments, and so must redact the secrets that only those give away.
func appendValues(values []string, value gjson.Result) []string {
	if !value.IsObject() && !value.IsArray() {
		return append(values, value.String())
	}
	label := chat.First(value, "name", "key", "Name", "Key")
	for name, field := range value.ForEach {
		if strings.EqualFold(name.Str, "value") {
			name = label
		}
		if excerpt.IsSecret(name.Str, field.Str) {
			values = append(values, name.Str+"="+excerpt.Redacted)
		} else {
			values = appendValues(values, field)
		}
	}
	return values
}
