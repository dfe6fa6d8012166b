package agent

import (
	"regexp"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"condenser/internal/chat"
)

// The names that tools give to an argument.
var (
	pathArguments    = []string{"file_path", "path", "filePath", "target_file", "notebook_path", "absolute_path", "filename", "file"}
	commandArguments = []string{"command", "cmd", "commands"}
	textArguments    = []string{"new_string", "newText", "new_text", "new_str", "newString", "content", "contents", "file_text", "new_source", "code_edit", "diff", "patch", "edits"}
	speechArguments  = []string{"result", "plan", "question", "response", "questions.0.question", "summary"}
	// subjectArguments say what a call was about, the most telling first.
	subjectArguments = []string{"pattern", "regex", "query", "url", "description", "skill", "tool_name", "path"}
)

// Action reads a call.
func (interpreter) Action(call chat.Part) chat.Action {
	args := gjson.Parse(call.Args)
	paths := pathsIn(args)
	action := chat.Action{Purpose: purposeOf(call.Tool, args, len(paths) > 0), Changes: patchesIn(call.Args), Session: args.Get("session_id").String()}
	action.KeepsTodos = action.Purpose == chat.Planning || strings.Contains(call.Args, `"task_progress"`)
	action.HearsHuman = slices.Contains([]chat.Purpose{chat.Speaking, chat.Editing, chat.Planning}, action.Purpose) || call.Tool == "execute_command"
	action.Answered = call.Tool == "ask_question"
	switch action.Purpose {
	case chat.Reading:
		action.Reads = paths
	case chat.Editing:
		if len(action.Changes) == 0 {
			for _, path := range paths {
				action.Changes = append(action.Changes, chat.Change{Path: path, Added: first(args, textArguments).Str, Deleted: args.Get("type").Str == "delete_file"})
			}
		}
	case chat.Shell:
		action.Subject = commandIn(args)
		return action
	case chat.Speaking:
		action.Subject = first(args, speechArguments).String()
		return action
	}
	action.Subject = subjectIn(args)
	return action
}

func purposeOf(tool string, args gjson.Result, hasPath bool) chat.Purpose {
	tool = strings.ToLower(tool[strings.LastIndexByte(tool, '.')+1:])
	if purpose, ok := purposes[tool]; ok {
		return purpose
	}
	named := func(words ...string) bool {
		return slices.ContainsFunc(words, func(word string) bool { return strings.Contains(tool, word) })
	}
	command := first(args, commandArguments)
	switch {
	case hasPath && command.Str == "view":
		return chat.Reading
	case hasPath && (first(args, textArguments).Exists() || named("edit", "write", "replace", "patch")):
		return chat.Editing
	case hasPath && named("read", "view", "open"):
		return chat.Reading
	case command.Exists():
		return chat.Shell
	case args.Get("todos").Exists():
		return chat.Planning
	}
	return chat.Unplaced
}

func first(args gjson.Result, names []string) gjson.Result {
	for _, name := range names {
		if value := args.Get(name); value.Type != gjson.Null {
			return value
		}
	}
	return gjson.Result{}
}

// pathElement is how Roo lists several files in one argument.
var pathElement = regexp.MustCompile(`<path>([^<\n]+)</path>`)

func pathsIn(args gjson.Result) []string {
	if path := first(args, pathArguments).Str; path != "" {
		return []string{path}
	}
	var paths []string
	for _, path := range first(args, []string{"paths", "files.#.path"}).Array() {
		if path.Str != "" {
			paths = append(paths, path.Str)
		}
	}
	for _, match := range pathElement.FindAllStringSubmatch(first(args, []string{"args", "file"}).Str, -1) {
		paths = append(paths, strings.TrimSpace(match[1]))
	}
	return paths
}

func commandIn(args gjson.Result) string {
	var words []string
	for _, word := range first(args, commandArguments).Array() {
		words = append(words, word.String())
	}
	if len(words) == 3 && (words[1] == "-c" || words[1] == "-lc") {
		return words[2]
	}
	if args.Get("commands").Exists() {
		return strings.Join(words, "; ")
	}
	return strings.Join(words, " ")
}

func subjectIn(args gjson.Result) string {
	var values []string
	for _, name := range subjectArguments {
		if value := args.Get(name).Str; value != "" {
			values = append(values, value)
		}
	}
	return strings.Join(values, " ")
}
