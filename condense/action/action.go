// Package action works out what a tool call did from its arguments and its shell command line: the files that it read
// and changed, and whether it has a lasting effect. It is pure: it runs no command, opens no file and has no locks.
package action

import (
	"cmp"
	"strings"

	"github.com/tidwall/gjson"

	"condenser/condense/excerpt"
	"condenser/internal/chat"
)

// Action is a call, understood. Its subject is the command, the words spoken, or the tool and its main arguments.
type Action struct {
	chat.Action
	// Words is the values of all arguments.
	Words string
}

// Of reads a call.
func Of(call chat.Part) Action {
	action := Action{call.Action(), strings.Join(appendValues(nil, gjson.Parse(call.Args)), "\n")}
	for i := range action.Changes {
		action.Changes[i].Text = cmp.Or(action.Changes[i].Text, action.Words)
	}
	switch {
	case action.Purpose.Speaks():
	case action.Purpose == chat.Shell && action.Subject != "":
		reads, changes := shellFiles(action.Subject)
		action.Reads, action.Changes = reads, append(action.Changes, changes...)
		action.Background = action.Background || detaches(action.Subject)
		action.Folder = cmp.Or(folderOf(action.Subject), action.Folder)
	default:
		action.Subject = strings.TrimSpace(action.Tool + " " + cmp.Or(action.Subject, action.Words))
	}
	return action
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
