package agent

import (
	"cmp"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"condenser/internal/chat"
)

// The names that tools give to an argument.
var (
	pathArguments = []string{
		"file_path", "path", "filePath", "absolutePath", "absolute_path", "target_file", "TargetFile", "notebook_path", "relative_path", "filepath", "filename", "file",
	}
	commandArguments = []string{"command", "cmd", "commands", "CommandLine"}
	folderArguments  = []string{"workdir", "cwd", "dir_path", "directory", "working_directory"}
	textArguments    = []string{"new_string", "newText", "new_text", "new_str", "newString", "content", "contents", "file_text", "new_source", "code_edit", "diff", "patch", "edits"}
	speechArguments  = []string{"result", "plan", "response", "summary", "message", "plan_path"}
	planArguments    = []string{"plan", "steps", "markdown", "proposal"}
	// verbArguments say what a tool that does many things is to do.
	verbArguments = []string{"action", "method", "operation", "op"}
	// briefArguments hold the work that is handed to another agent.
	briefArguments = []string{"task", "objective", "goal"}
	// promptArguments are that too, where the tool's name is that of a helper.
	promptArguments = []string{"prompt", "task", "message", "instructions", "instruction", "request", "goal", "query", "question", "input"}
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
	// filingWords act only on something that the call gives a title.
	filingWords   = []string{"new", "open", "file", "raise", "report"}
	helperWords   = []string{"agent", "subagent", "subtask", "delegate", "worker", "expert", "consult", "research", "researcher", "explore", "handoff"}
	guideWords    = []string{"instructions", "rules", "guidelines", "playbook", "runbook", "microagent"}
	lastingWords  = []string{"spawn", "monitor", "background"}
	stoppingWords = []string{"kill", "stop", "close", "terminate", "cancel"}
)

// purposes places each tool that a profile names.
var purposes = func() map[string]chat.Purpose {
	all := map[string]chat.Purpose{}
	for _, p := range profiles {
		for purpose, tools := range p.Tools {
			for _, tool := range tools {
				all[tool] = purpose
			}
		}
	}
	return all
}()

// IsShell reports whether a profile knows the tool as one that runs commands.
func IsShell(tool string) bool { return purposeOf(tool, nil, gjson.Result{}, false) == chat.Shell }

// Action reads a call, or the edits that a reply writes out.
func (interpreter) Action(call chat.Part) chat.Action {
	if call.Kind == chat.Text && call.Author == chat.Model {
		return chat.Action{Purpose: chat.Editing, Changes: listedEdits(call.Text)}
	}
	if calls := callsIn(call); calls != nil {
		return scriptAction(call, calls)
	}
	return actionOf(call)
}

// actionOf reads one call by its name and arguments. It looks into no script, so scripts within scripts are only text.
func actionOf(call chat.Part) chat.Action {
	args := gjson.Parse(call.Args)
	paths := pathsIn(args)
	// A tool that only passes a call on to a server names the real one.
	name := wordsOf(cmp.Or(args.Get("tool_name").Str, call.Tool))
	if paths == nil && saysItEdits(name) {
		paths = filesAmong(args)
	}
	action := chat.Action{Tool: call.Tool, Purpose: purposeOf(call.Tool, name, args, len(paths) > 0), Changes: patchesIn(call.Args)}
	action.KeepsTodos = action.Purpose == chat.Planning || args.Get("task_progress").Exists()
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
		return cmp.Or(chat.First(args, speechArguments...).String(), stepsAmong(args))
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

var listItem = pattern(`(?m)^\s*(?:\d+[.)]|[-*]|#+) `)

// stepsAmong returns the argument that is a list of steps, if there is one.
func stepsAmong(args gjson.Result) string {
	const fewestSteps = 3
	for _, value := range args.Get("@values").Array() {
		if len(listItem().FindAllStringIndex(value.Str, fewestSteps)) == fewestSteps {
			return value.Str
		}
	}
	return ""
}

// proposes reports whether a call to a tool that no profile knows puts a plan forward.
func proposes(name []string, args gjson.Result) bool {
	if slices.Contains(name, "plan") && args.Get("plan").Type == gjson.String {
		return true
	}
	if slices.Contains(name, "plan") && hasAny(name, []string{"submit", "propose", "present"}) && chat.First(args, planArguments...).Exists() {
		return true
	}
	mayPropose := hasAny(name, []string{"plan", "propose", "proposal", "approval"}) || chat.First(args, "plan", "proposal").Type == gjson.String
	return mayPropose && stepsAmong(args) != ""
}

// askingWords are all that the name of a tool for asking the human has, unless it names them. ask_expert is none.
var askingWords = []string{"ask", "question", "questions", "confirm", "elicit", "request", "multiple", "choice", "choose", "vscode"}

// asks reports whether a call to a tool that no profile knows puts a question to the human.
func asks(name []string, args gjson.Result) bool {
	named := func(words ...string) bool { return hasAny(name, words) }
	hasQuestion := args.Get("question").Exists() || args.Get("questions").Exists()
	switch {
	case named("async"): // it returns before the answer
		return false
	case named("user", "human", "followup", "clarify", "clarification"):
		return hasQuestion || named("ask", "input", "prompt", "clarification") || (named("human", "request") && named("feedback", "loop"))
	case args.Get("tool_name").Exists(), len(name) == 0:
		return false // a server's ask_question may be answered by a machine
	}
	onlyAsks := !slices.ContainsFunc(name, func(word string) bool { return !slices.Contains(askingWords, word) })
	return onlyAsks && (hasQuestion || named("ask", "elicit"))
}

// purposeOf goes by the profiles, and then by the words of the tool's name and by its arguments.
func purposeOf(tool string, name []string, args gjson.Result, hasPath bool) chat.Purpose {
	if purpose, ok := purposes[strings.ToLower(tool[strings.LastIndexAny(tool, ".:")+1:])]; ok {
		return purpose
	}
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
	case named(guideWords...) && named("get", "fetch", "read") && (named("instructions") || !named("mcp")):
		return chat.Loading
	case named("load", "activate", "invoke", "use") && (named(guideWords...) || named("workflow")):
		return chat.Loading
	case writesTodos(name, args):
		return chat.Planning
	case command.Exists():
		return chat.Shell
	case asks(name, args):
		return chat.Asking
	case !looks && proposes(name, args):
		return chat.Proposing
	case named("mode") && named("enter", "exit", "switch", "set", "change"):
		return chat.Switching
	case named("chdir", "cd"), named("worktree", "directory", "cwd", "workdir", "dir", "workspace") && hasAny(slices.Concat(name, verb), []string{"enter", "exit", "switch", "set", "change"}):
		return chat.Moving
	case named(helperWords...) && chat.First(args, promptArguments...).Exists():
		return chat.Delegating
	case named(actingWords...) && !looks, hasAny(verb, actingWords) && !hasAny(verb, lookingWords):
		return chat.Acting
	case !looks && named(filingWords...) && chat.First(args, "title", "subject").Exists():
		return chat.Acting
	case !looks && !named("task", "tasks", "todo", "goal") && chat.First(args, briefArguments...).Type == gjson.String:
		return chat.Delegating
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
