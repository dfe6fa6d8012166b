package agent

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"condenser/internal/agent/profile"
	"condenser/internal/chat"
)

var checklistLine = regexp.MustCompile(`(?m)^\s*(?:[-*]|\d+\.)?\s*\[([ xX~-])\]\s*(.+)$`)

var todoTools = gather(func(p *profile.Profile) []profile.TodoTool { return p.TodoTools })

func todoToolFor(name string, args gjson.Result) (profile.TodoTool, bool) {
	for _, tool := range slices.Backward(todoTools) {
		if tool.Matches(name, args) {
			return tool, true
		}
	}
	return profile.TodoTool{}, false
}

var (
	todosOnAnyTool = gather(func(p *profile.Profile) []string { return p.TodoArguments })
	todoArguments  = slices.Concat([]string{"todos", "plan"}, todosOnAnyTool, []string{"todoList", "task_list", "items", "tasks", "steps"})
)

// carriesTodos reports whether a call to any tool has an argument that a profile knows for the todo list.
func carriesTodos(args gjson.Result) bool {
	return slices.ContainsFunc(todosOnAnyTool, func(name string) bool { return args.Get(name).Exists() })
}

// writesTodos reports whether a call to a tool that no profile knows gives a todo list.
func writesTodos(name []string, args gjson.Result) bool {
	if _, byArguments := todoToolFor("", args); byArguments || args.Get("todos").Exists() || args.Get("task_list").IsArray() {
		return true
	}
	items := todoItems(args)
	if hasAny(name, []string{"tasks", "checklist", "plan"}) && chat.First(items.Get("0"), "status", "state", "done").Exists() {
		return true
	}
	return hasAny(name, []string{"todo", "todos"}) && (items.IsArray() || checklistLine.MatchString(items.Str))
}

func todoItems(args gjson.Result) gjson.Result {
	items := chat.First(args, todoArguments...)
	if !items.Exists() && !carriesTodos(args) {
		return args.Get("content")
	}
	if strings.HasPrefix(items.Str, "[{") && chat.IsJSON(items.Str) {
		return gjson.Parse(items.Str)
	}
	return items
}

// todosAfter reads items that give a list anew, or change some of one by their ids.
func todosAfter(list []chat.Todo, items []gjson.Result) []chat.Todo {
	for _, item := range items[:min(len(items), profile.MostTodos)] {
		todo := chat.Todo{ID: item.Get("id").String()}
		todo.Text = cmp.Or(chat.First(item, "content", "step", "title", "text", "label", "name", "description", "task").Str, item.Str)
		status := chat.First(item, "status", "state").Str
		if chat.First(item, "done", "completed").Bool() {
			status = "done"
		}
		todo.State = profile.ProgressOf(status)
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
func (r *Reader) Todos(list []chat.Todo, call chat.Part, output string) ([]chat.Todo, bool) {
	for _, nested := range slices.Backward(r.callsIn(call)) {
		if r.actionOf(nested).KeepsTodos {
			call = nested
			break
		}
	}
	args := gjson.Parse(call.Args)
	if tool, ok := todoToolFor(call.Tool, args); ok {
		return tool.Apply(list, args, output)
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
		todos = append(todos, chat.Todo{Text: match[2], State: profile.ProgressOf(match[1])})
	}
	if todos == nil {
		return list, false
	}
	return todos, true
}
