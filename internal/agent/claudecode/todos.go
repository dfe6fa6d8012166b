package claudecode

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"

	"condenser/internal/agent/profile"
	"condenser/internal/chat"
)

// todoTools add and change one todo at a time. Claude Code calls these todos tasks.
var todoTools = []profile.TodoTool{
	{Matches: func(tool string, _ gjson.Result) bool { return strings.ToLower(tool) == "taskcreate" }, Apply: createTodo},
	{Matches: func(tool string, _ gjson.Result) bool { return strings.ToLower(tool) == "taskupdate" }, Apply: updateTodo},
}

var createdID = profile.Pattern(`#(\d+)`)

func createTodo(list []chat.Todo, args gjson.Result, output string) ([]chat.Todo, bool) {
	id := strconv.Itoa(len(list) + 1)
	if match := createdID().FindStringSubmatch(output); match != nil {
		id = match[1]
	}
	list = slices.DeleteFunc(list, func(todo chat.Todo) bool { return todo.ID == id })
	return append(list, chat.Todo{ID: id, Text: args.Get("subject").String(), State: chat.Open}), true
}

func updateTodo(list []chat.Todo, args gjson.Result, _ string) ([]chat.Todo, bool) {
	at := slices.IndexFunc(list, func(todo chat.Todo) bool { return todo.ID == args.Get("taskId").String() })
	switch status := args.Get("status").Str; {
	case at < 0:
		return list, false
	case status == "deleted":
		return slices.Delete(list, at, at+1), true
	case status != "":
		list[at].State = profile.ProgressOf(status)
	}
	list[at].Text = cmp.Or(args.Get("subject").Str, list[at].Text)
	return list, true
}
