package agent

import "condenser/internal/chat"

var pi = Profile{
	Name: "pi",
	Tools: map[chat.Purpose][]string{
		chat.Reading: {"read"},
		chat.Editing: {"edit", "write"},
		chat.Shell:   {"bash"},
	},
	ExitCodes: []string{`^\(?Command exited with code `},
}
