// Package action says what a tool call did, whichever agent made it.
package action

import (
	"regexp"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"condenser/condense/excerpt"
	"condenser/internal/chat"
)

// Kind is what a tool is for.
type Kind uint8

const (
	// Other is a search, a fetch, or a tool that we can't place.
	Other Kind = iota
	Read
	Edit
	Shell
	// Plan keeps the todo list.
	Plan
	// Speak puts a question, a plan or a result to the human.
	Speak
	// Delegate has another agent do some work and report on it.
	Delegate
)

// tools holds those of Claude Code, Codex, pi, Roo, Cline and SWE-agent, in lower case. Others are placed by their arguments.
var tools = map[Kind][]string{
	Read: {"read", "read_file", "read_files", "notebookread", "view_image"},
	Edit: {
		"edit", "write", "multiedit", "notebookedit", "apply_patch", "write_to_file", "apply_diff", "replace_in_file",
		"insert_content", "search_and_replace", "edit_file", "editor",
	},
	Shell: {"bash", "shell", "local_shell", "shell_command", "exec_command", "exec", "execute_command", "run_commands"},
	Plan:  {"todowrite", "update_plan", "update_todo_list", "taskcreate", "taskupdate"},
	Speak: {
		"attempt_completion", "ask_followup_question", "plan_mode_respond", "exitplanmode", "askuserquestion", "request_user_input",
		"ask_question", "submit_and_exit",
	},
	Delegate: {"task", "agent", "new_task", "wait_agent"},
}

// The names that tools give to an argument.
var (
	pathArguments    = []string{"file_path", "path", "filePath", "target_file", "notebook_path", "absolute_path", "filename", "file"}
	commandArguments = []string{"command", "cmd", "commands"}
	textArguments    = []string{"new_string", "newText", "new_text", "new_str", "newString", "content", "contents", "file_text", "new_source", "code_edit", "diff", "patch", "edits"}
	speechArguments  = []string{"result", "plan", "question", "response", "questions.0.question", "summary"}
	// subjectArguments say what a call was about, the most telling first.
	subjectArguments = []string{"pattern", "regex", "query", "url", "description", "skill", "tool_name", "path"}
)

// Action is a call, understood.
type Action struct {
	Kind Kind
	// Subject is the command, the words spoken, or the tool and its main arguments.
	Subject string
	Reads   []string
	Changes []Change
	// Words is the values of all arguments.
	Words string
	// Session is the running command that the call attends to, if any.
	Session string
}

// Change is what a call did to one file.
type Change struct {
	Path string
	// Text is all that the call says about the file, and Added what it wrote there.
	Text, Added string
	Deleted     bool
}

// Of reads a call.
func Of(call chat.Part) Action {
	args := gjson.Parse(call.Args)
	paths := pathsIn(args)
	words := strings.Join(appendValues(nil, args), "\n")
	action := Action{Kind: kindOf(call.Tool, args, len(paths) > 0), Changes: patched(words), Words: words, Session: args.Get("session_id").String()}
	switch action.Kind {
	case Read:
		action.Reads = paths
	case Edit:
		if len(action.Changes) == 0 {
			for _, path := range paths {
				added := first(args, textArguments).Str
				action.Changes = append(action.Changes, Change{path, words, added, args.Get("type").Str == "delete_file"})
			}
		}
	case Shell:
		action.Subject = commandIn(args)
		reads, writes := shellFiles(action.Subject)
		action.Reads = reads
		for _, path := range writes {
			action.Changes = append(action.Changes, Change{Path: path, Text: action.Subject})
		}
	case Speak:
		action.Subject = first(args, speechArguments).String()
	}
	if action.Subject == "" && action.Kind != Speak {
		action.Subject = strings.TrimSpace(call.Tool + " " + subjectIn(args, words))
	}
	return action
}

// appendValues leaves out the names of arguments, except where a value could be a secret that only its name gives away.
func appendValues(values []string, value gjson.Result) []string {
	if !value.IsObject() && !value.IsArray() {
		return append(values, value.String())
	}
	value.ForEach(func(name, field gjson.Result) bool {
		if excerpt.NamesSecret(name.Str) && field.Type == gjson.String {
			values = append(values, name.Str+`="`+field.Str+`"`)
		} else {
			values = appendValues(values, field)
		}
		return true
	})
	return values
}

func kindOf(tool string, args gjson.Result, hasPath bool) Kind {
	tool = strings.ToLower(tool[strings.LastIndexByte(tool, '.')+1:])
	for kind, known := range tools {
		if slices.Contains(known, tool) {
			return kind
		}
	}
	named := func(words ...string) bool {
		return slices.ContainsFunc(words, func(word string) bool { return strings.Contains(tool, word) })
	}
	command := first(args, commandArguments)
	switch {
	case hasPath && command.Str == "view":
		return Read
	case hasPath && (first(args, textArguments).Exists() || named("edit", "write", "replace", "patch")):
		return Edit
	case hasPath && named("read", "view", "open"):
		return Read
	case command.Exists():
		return Shell
	case args.Get("todos").Exists():
		return Plan
	}
	return Other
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

func subjectIn(args gjson.Result, all string) string {
	var values []string
	for _, name := range subjectArguments {
		if value := args.Get(name).Str; value != "" {
			values = append(values, value)
		}
	}
	if len(values) == 0 {
		return all
	}
	return strings.Join(values, " ")
}

var patchHeading = regexp.MustCompile(`\*\*\* (Update|Add|Delete) File: ([^\r\n]+)`)

// patched splits a Codex patch by file. It may stand in any argument, or in a shell command.
func patched(text string) []Change {
	var changes []Change
	if strings.Contains(text, `*** Begin Patch\n`) {
		text = strings.ReplaceAll(text, `\n`, "\n") // it stands in a string literal
	}
	headings := patchHeading.FindAllStringSubmatchIndex(text, -1)
	for i, heading := range headings {
		end := len(text)
		if i+1 < len(headings) {
			end = headings[i+1][0]
		}
		body := text[heading[1]:end]
		var added strings.Builder
		for line := range strings.Lines(body) {
			if line, ok := strings.CutPrefix(line, "+"); ok {
				added.WriteString(line)
			}
		}
		path := strings.TrimSpace(text[heading[4]:heading[5]])
		changes = append(changes, Change{path, body, added.String(), text[heading[2]:heading[3]] == "Delete"})
	}
	return changes
}
