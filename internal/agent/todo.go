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

var todoArguments = []string{"todos", "plan", "task_progress", "todoList", "task_list", "items", "tasks", "steps"}

// mostTodos is how many items of a call are read. It bounds the work of finding each by its id.
const mostTodos = 1000

// writesTodos reports whether a call to a tool that no profile knows gives a todo list.
func writesTodos(name []string, args gjson.Result) bool {
	if args.Get("todos").Exists() || args.Get("task_list").IsArray() || writesTodoTable(args) {
		return true
	}
	items := todoItems(args)
	if hasAny(name, []string{"tasks", "checklist", "plan"}) && first(items.Get("0"), []string{"status", "state", "done"}).Exists() {
		return true
	}
	return hasAny(name, []string{"todo", "todos"}) && (items.IsArray() || checklistLine.MatchString(items.Str))
}

func todoItems(args gjson.Result) gjson.Result {
	items := first(args, todoArguments)
	if !items.Exists() && !args.Get("task_progress").Exists() {
		return args.Get("content")
	}
	if strings.HasPrefix(items.Str, "[{") && chat.IsJSON(items.Str) {
		return gjson.Parse(items.Str)
	}
	return items
}

// todosAfter reads items that give a list anew, or change some of one by their ids.
func todosAfter(list []chat.Todo, items []gjson.Result) []chat.Todo {
	for _, item := range items[:min(len(items), mostTodos)] {
		todo := chat.Todo{ID: item.Get("id").String()}
		todo.Text = cmp.Or(first(item, []string{"content", "step", "title", "text", "label", "name", "description", "task"}).Str, item.Str)
		status := first(item, []string{"status", "state"}).Str
		if first(item, []string{"done", "completed"}).Bool() {
			status = "done"
		}
		todo.State = stateOf(status)
		at := slices.IndexFunc(list, func(old chat.Todo) bool { return todo.ID != "" && old.ID == todo.ID })
		if at < 0 {
			at, list = len(list), append(list, todo)
		}
		list[at].Text = cmp.Or(todo.Text, list[at].Text)
		if status != "" {
			list[at].State = todo.State
		}
		if strings.HasPrefix(status, "cancel") {
			list = slices.Delete(list, at, at+1) // neither open nor done
		}
	}
	return list
}

// Todos returns the list after a call and its output, and whether the call touched it. It may change list.
func (interpreter) Todos(list []chat.Todo, call chat.Part, output string) ([]chat.Todo, bool) {
	for _, nested := range slices.Backward(callsIn(call)) {
		if actionOf(nested).KeepsTodos {
			call = nested
			break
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
	items := todoItems(args)
	if items.IsArray() {
		if !args.Get("merge").Bool() {
			list = nil
		}
		return todosAfter(list, items.Array()), true
	}
	var todos []chat.Todo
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
