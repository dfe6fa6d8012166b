package agent

import (
	"cmp"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"condenser/internal/agent/profile"
	"condenser/internal/chat"
)

// The names that tools give to an argument.
var (
	pathArguments = []string{
		"file_path", "path", "filePath", "absolutePath", "absolute_path", "target_file", "TargetFile", "notebook_path", "relative_path", "filepath", "filename", "fileName", "file",
	}
	commandArguments = []string{"command", "cmd", "commands", "CommandLine"}
	folderArguments  = []string{"workdir", "cwd", "dir_path", "directory", "working_directory"}
	textArguments    = []string{"new_string", "newText", "new_text", "new_str", "newString", "content", "contents", "file_text", "new_source", "code_edit", "diff", "patch", "edits"}
	speechArguments  = []string{"result", "plan", "response", "summary", "message", "plan_path"}
	planArguments    = []string{"plan", "steps", "markdown", "proposal"}
	// verbArguments say what a tool that does many things is to do.
	verbArguments = []string{"action", "method", "operation", "op"}
	// remoteArguments place a file in someone's service, and not in the workspace.
	remoteArguments = []string{"owner", "bucket", "folder_id", "folderId", "parent_id", "parentId", "drive_id", "driveId"}
	// subjectArguments say what a call was about, the most telling first.
	subjectArguments    = []string{"pattern", "regex", "query", "url", "description", "skill", "tool_name", "path"}
	backgroundArguments = []string{"run_in_background", "is_background", "isBackground", "background", "detach"}
	jobArguments        = append([]string{"session_id", "sessionId", "bash_id", "cell_id", "pid", "id", "ids", "target", "targets"}, jobFields...)
)

// The words by which a tool's name gives its purpose away.
var (
	lookingWords = []string{"get", "list", "grep", "glob", "lookup", "search", "find", "fetch", "query", "read", "view", "show", "describe", "check", "status", "output", "wait"}
	editingWords = []string{"edit", "editor", "write", "replace", "patch", "insert", "append"}
	actingWords  = []string{
		"create", "send", "post", "add", "update", "delete", "remove", "publish", "deploy", "schedule", "book", "merge", "upload", "reply",
		"comment", "assign", "invite", "pay", "refund", "order", "save", "push", "archive", "transition", "submit", "cancel", "close",
		"put", "charge", "transfer", "trigger", "notify", "share", "reserve", "register", "provision",
	}
	switchingWords = []string{"enter", "exit", "switch", "set", "change"}
	lastingWords   = []string{"spawn", "monitor", "background"}
	stoppingWords  = []string{"kill", "stop", "close", "terminate", "cancel"}
)

// IsShell reports whether a profile knows the tool as one that runs commands.
func IsShell(tool string) bool { return anyAgent.purposes[bareName(tool)] == chat.Shell }

// bareName is a tool's name as profiles list it.
func bareName(tool string) string { return strings.ToLower(tool[strings.LastIndexAny(tool, ".:")+1:]) }

// Action reads a call, or the edits that a reply writes out.
func (r *Reader) Action(call chat.Part) chat.Action {
	if call.Kind == chat.Text && call.Author == chat.Model {
		return chat.Action{Purpose: chat.Editing, Changes: r.listedEdits(call.Text)}
	}
	if calls := r.callsIn(call); calls != nil {
		return r.scriptAction(call, calls)
	}
	return r.actionOf(call)
}

// actionOf reads one call by its name and arguments. It looks into no script, so scripts within scripts are only text.
func (r *Reader) actionOf(call chat.Part) chat.Action {
	args := gjson.Parse(call.Args)
	paths := pathsIn(args)
	// A tool that only passes a call on to a server names the real one.
	name := wordsOf(cmp.Or(args.Get("tool_name").Str, call.Tool))
	action := chat.Action{Tool: call.Tool, Evidence: chat.Profiled, Changes: patchesIn(call.Args)}
	var isListed bool
	if action.Purpose, isListed = r.purposes[bareName(call.Tool)]; !isListed {
		action.Purpose, action.Evidence = guessPurpose(name, args, len(paths) > 0), chat.Guessed
	}
	action.KeepsTodos = action.Purpose == chat.Planning || carriesTodos(args)
	action.MeetsGoal = action.Purpose == chat.Planning && slices.Contains(name, "goal") && profile.ProgressOf(args.Get("status").Str) == chat.Done
	action.Looks = hasAny(name, lookingWords)
	action.EndsMode = action.Purpose == chat.Proposing && (hasAny(wordsOf(call.Tool), []string{"plan", "mode"}) || strings.EqualFold(call.Tool, "exitplanmode"))
	action.Background = runsInBackground(action.Purpose, name, args)
	switch action.Purpose {
	case chat.Reading:
		action.Reads = paths
	case chat.Editing:
		if len(action.Changes) == 0 {
			action.Changes = changesTo(paths, name, args)
		}
	case chat.Unplaced, chat.Delegating, chat.Acting:
		for _, job := range chat.First(args, jobArguments...).Array() {
			action.Jobs = append(action.Jobs, job.String())
		}
		action.Stops = hasAny(append(name, args.Get("action").Str), stoppingWords)
	}
	action.Subject = subjectOf(action.Purpose, args)
	if action.Purpose == chat.Shell {
		action.Folder = chat.First(args, folderArguments...).Str
	}
	if action.Purpose != chat.Editing && action.Purpose != chat.Shell && action.Purpose != chat.Unplaced {
		action.Changes = nil // a patch that is only talked about
	}
	return action
}

func runsInBackground(purpose chat.Purpose, name []string, args gjson.Result) bool {
	if purpose == chat.Shell && (hasAny(name, lastingWords) || args.Get("wait").Type == gjson.False) {
		return true
	}
	if purpose == chat.Unplaced && hasAny(name, []string{"start", "launch"}) {
		return true
	}
	return chat.First(args, backgroundArguments...).Bool() || args.Get("mode").Str == "async" || slices.Contains(name, "spawn")
}

func subjectOf(purpose chat.Purpose, args gjson.Result) string {
	switch purpose {
	case chat.Shell:
		return commandIn(args)
	case chat.Asking:
		return questionsIn(args)
	case chat.Proposing, chat.Concluding:
		if plan := chat.First(args, planArguments...); plan.Exists() {
			return strings.Join(appendLeaves(nil, plan), "\n")
		}
		return chat.First(args, speechArguments...).String()
	case chat.Acting:
		return "" // all its arguments matter
	}
	return subjectIn(args)
}

func questionsIn(args gjson.Result) string {
	if questions := args.Get("questions.#.question"); len(questions.Array()) > 0 {
		return strings.Join(appendLeaves(nil, questions), " ")
	}
	return chat.First(args, "question", "prompt", "message", "text", "query", "summary").String()
}

// askingWords are all that the name of a tool for asking the human has, unless it names them. ask_expert is none.
var askingWords = []string{"ask", "question", "questions", "vscode"}

// asks reports whether a tool that no profile knows says by its name that it puts a question to the human.
func asks(name []string, args gjson.Result) bool {
	named := func(words ...string) bool { return hasAny(name, words) }
	switch {
	case named("async"), len(name) == 0: // it returns before the answer
		return false
	case named("user", "human", "clarify", "clarification"):
		return chat.First(args, "question", "questions").Exists() || (named("ask", "input", "prompt") && !named("list", "search"))
	}
	// A server's ask_question may be answered by a machine.
	return !args.Get("tool_name").Exists() && !slices.ContainsFunc(name, func(word string) bool { return !slices.Contains(askingWords, word) })
}

// guessPurpose goes by the words of a tool's name and by its arguments.
func guessPurpose(name []string, args gjson.Result, hasPath bool) chat.Purpose {
	named := func(words ...string) bool { return hasAny(name, words) }
	command := chat.First(args, commandArguments...)
	looks := named(lookingWords...)
	verb := wordsOf(chat.First(args, verbArguments...).Str)
	switch {
	case hasPath && command.Str == "view":
		return chat.Reading
	case hasPath && !looks && chat.First(args, remoteArguments...).Exists():
		return chat.Acting
	case hasPath && (chat.First(args, textArguments...).Exists() || saysItEdits(name)), movedIn(name, args) != nil:
		return chat.Editing
	case hasPath && named("read", "view", "open", "cat"):
		return chat.Reading
	case named("skill", "skills") && !named("list", "search", "create", "install"):
		return chat.Loading
	case writesTodos(name, args):
		return chat.Planning
	case command.Exists():
		return chat.Shell
	case asks(name, args):
		return chat.Asking
	case !looks && named("plan", "approval") && (args.Get("plan").Type == gjson.String || named("submit", "propose", "present")):
		return chat.Proposing
	case named("mode") && named(switchingWords...):
		return chat.Switching
	case named("worktree", "directory", "cwd") && named(switchingWords...):
		return chat.Moving
	case named("agent", "subagent", "subtask", "delegate") && chat.First(args, "prompt", "task", "message").Exists():
		return chat.Delegating
	case named(actingWords...) && !looks, hasAny(verb, actingWords) && !hasAny(verb, lookingWords):
		return chat.Acting
	}
	return chat.Unplaced
}

func commandIn(args gjson.Result) string {
	var words []string
	for _, word := range chat.First(args, commandArguments...).Array() {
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
