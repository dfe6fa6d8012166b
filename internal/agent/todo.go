package agent

import (
	"cmp"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"

	"condenser/internal/chat"
)

var (
	checklistLine = regexp.MustCompile(`(?m)^\s*(?:[-*]|\d+\.)?\s*\[([ xX~-])\]\s*(.+)$`)
	createdID     = regexp.MustCompile(`#(\d+)`)
)

var todoArguments = []string{"todos", "plan", "task_progress", "todoList", "items", "tasks"}

// Todos returns the list after a call and its output, and whether the call touched it. It may change list.
func (in interpreter) Todos(list []chat.Todo, call chat.Part, output string) ([]chat.Todo, bool) {
	for _, nested := range slices.Backward(callsIn(call)) {
		if in.Action(nested).KeepsTodos {
			return in.Todos(list, nested, output)
		}
	}
	args := gjson.Parse(call.Args)
	if writesTodoTable(args) {
		return todosAfterSQL(list, args.Get("query").Str), true
	}
	switch strings.ToLower(call.Tool) {
	case "taskcreate":
		id := strconv.Itoa(len(list) + 1)
		if match := createdID.FindStringSubmatch(output); match != nil {
			id = match[1]
		}
		list = slices.DeleteFunc(list, func(todo chat.Todo) bool { return todo.ID == id })
		return append(list, chat.Todo{ID: id, Text: args.Get("subject").String(), State: chat.Open}), true
	case "taskupdate":
		at := slices.IndexFunc(list, func(todo chat.Todo) bool { return todo.ID == args.Get("taskId").String() })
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
	items := first(args, todoArguments)
	if strings.HasPrefix(items.Str, "[{") && gjson.Valid(items.Str) {
		items = gjson.Parse(items.Str)
	}
	var todos []chat.Todo
	if items.IsArray() {
		for _, item := range items.Array() {
			text := cmp.Or(first(item, []string{"content", "step", "title", "text", "description", "task"}).Str, item.Str)
			status := first(item, []string{"status", "state"}).Str
			if strings.HasPrefix(status, "cancel") {
				continue // neither open nor done
			}
			if first(item, []string{"done", "completed"}).Bool() {
				status = "done"
			}
			todos = append(todos, chat.Todo{Text: text, State: stateOf(status)})
		}
		return todos, true
	}
	for _, match := range checklistLine.FindAllStringSubmatch(items.Str, -1) {
		todos = append(todos, chat.Todo{Text: match[2], State: stateOf(match[1])})
	}
	if todos == nil {
		return list, false
	}
	return todos, true
}

func stateOf(status string) chat.Progress {
	switch strings.ToLower(status) {
	case "x", "completed", "complete", "done":
		return chat.Done
	case "-", "~", "in_progress", "in-progress":
		return chat.Started
	}
	return chat.Open
}
