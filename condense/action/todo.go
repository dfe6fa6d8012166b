package action

import (
	"cmp"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"

	"condenser/internal/chat"
)

// State is how far a todo has come, as a checklist marks it.
type State string

const (
	Open    State = "[ ]"
	Started State = "[-]"
	Done    State = "[x]"
)

// Todo is one line of an agent's todo list.
type Todo struct {
	ID, Text string
	State    State
}

var (
	checklistLine = regexp.MustCompile(`(?m)^\s*(?:[-*]|\d+\.)?\s*\[([ xX~-])\]\s*(.+)$`)
	createdID     = regexp.MustCompile(`#(\d+)`)
)

// Todos returns the list after a call and its output, and whether the call touched it. It may change list.
func Todos(list []Todo, call chat.Part, output string) ([]Todo, bool) {
	args := gjson.Parse(call.Args)
	switch strings.ToLower(call.Tool) {
	case "taskcreate":
		id := strconv.Itoa(len(list) + 1)
		if match := createdID.FindStringSubmatch(output); match != nil {
			id = match[1]
		}
		list = slices.DeleteFunc(list, func(todo Todo) bool { return todo.ID == id })
		return append(list, Todo{id, args.Get("subject").String(), Open}), true
	case "taskupdate":
		at := slices.IndexFunc(list, func(todo Todo) bool { return todo.ID == args.Get("taskId").String() })
		switch status := args.Get("status").Str; {
		case at < 0:
			return list, false
		case status == "deleted":
			return slices.Delete(list, at, at+1), true
		case status != "":
			list[at].State = stateOf(status)
		}
		list[at].Text = cmp.Or(args.Get("subject").Str, list[at].Text)
		return list, true
	}
	items := first(args, []string{"todos", "plan", "task_progress"})
	if strings.HasPrefix(items.Str, "[{") && gjson.Valid(items.Str) {
		items = gjson.Parse(items.Str)
	}
	var todos []Todo
	if items.IsArray() {
		for _, item := range items.Array() {
			text := cmp.Or(first(item, []string{"content", "step", "title", "text", "description", "task"}).Str, item.Str)
			todos = append(todos, Todo{Text: text, State: stateOf(item.Get("status").Str)})
		}
		return todos, true
	}
	for _, match := range checklistLine.FindAllStringSubmatch(items.Str, -1) {
		todos = append(todos, Todo{Text: match[2], State: stateOf(match[1])})
	}
	if todos == nil {
		return list, false
	}
	return todos, true
}

func stateOf(status string) State {
	switch strings.ToLower(status) {
	case "x", "completed", "complete", "done", "cancelled":
		return Done
	case "-", "~", "in_progress", "in-progress":
		return Started
	}
	return Open
}
