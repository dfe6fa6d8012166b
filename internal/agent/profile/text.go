package profile

import (
	"cmp"
	"regexp"
	"strings"
	"sync"

	"condenser/internal/chat"
)

// Pattern compiles an expression when it is first used: most commands need few of them.
func Pattern(expression string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(expression) })
}

// Inside returns what stands between the first opening tag of a name and the last closing one.
func Inside(text, tag string) string {
	_, rest, _ := strings.Cut(text, "<"+tag+">")
	if end := strings.LastIndex(rest, "</"+tag+">"); end >= 0 {
		return strings.TrimSpace(rest[:end])
	}
	return ""
}

// Objective returns the objective that a text about a goal holds in a tag of its own, or "".
func Objective(text string) string {
	inside := cmp.Or(Inside(text, "objective"), Inside(text, "untrusted_objective"), Inside(text, "goal"))
	return strings.NewReplacer("&lt;", "<", "&gt;", ">", "&amp;", "&").Replace(inside)
}

// Enclose puts text in an element that the text can't close.
func Enclose(tag, text string) string {
	return "<" + tag + ">\n" + strings.ReplaceAll(text, "</"+tag+">", `<\/`+tag+">") + "\n</" + tag + ">"
}

// MostTodos is how many items of a call are read. It bounds the work of finding each by its id.
const MostTodos = 1000

// ProgressOf reads the status of a todo.
func ProgressOf(status string) chat.Progress {
	switch strings.ToLower(status) {
	case "x", "completed", "complete", "done":
		return chat.Done
	case "-", "~", "in_progress", "in-progress":
		return chat.Started
	}
	return chat.Open
}
