package session

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"condenser/condense"
	"condenser/internal/agent"
	"condenser/internal/chat"
	"condenser/internal/wire"
	"condenser/session/store"
)

// The names of the recall tools. An agent's host may put a prefix before them.
const (
	SearchTool = "condenser_search"
	ReadTool   = "condenser_read"
)

var (
	searchToolName = regexp.MustCompile(`[\w.:-]{0,80}` + SearchTool + `\b`)
	// toolLoader matches the tool by which an agent loads those that its host defers.
	toolLoader = regexp.MustCompile(`(?i)^tool_?search`)
	// shellName matches a shell that no profile knows, and shellInText one that is called in text.
	shellName   = regexp.MustCompile(`(?i)shell|bash|terminal|exec|run.?(?:command|cmd)`)
	shellInText = regexp.MustCompile(`<(\w+)>\s*<command>`)
	plainWord   = regexp.MustCompile(`^[\w/.:][\w/.:-]*$`)
)

// offeredTool is a tool in a request.
type offeredTool struct {
	name string
	// group is the namespace that holds it, if any.
	group    string
	deferred bool
	// takesCommand says that it has an argument for a command line.
	takesCommand bool
}

// offeredTools finds tools at any depth, as each format nests them in its own way.
func offeredTools(value gjson.Result, outer offeredTool) (tools []offeredTool) {
	if !value.IsArray() && !value.IsObject() {
		return nil
	}
	inner := outer
	inner.deferred = outer.deferred || value.Get("defer_loading").Bool()
	name := value.Get("name")
	if kind := value.Get("type"); !name.Exists() && strings.HasSuffix(kind.Str, "shell") {
		name = kind // a provider's own shell has no name
	}
	if name.Type == gjson.String {
		inner.name, inner.group = name.Str, outer.name
		arguments := chat.First(value, "input_schema", "parameters", "parametersJsonSchema").Get("properties")
		inner.takesCommand = chat.First(arguments, "command", "cmd", "commands", "CommandLine").Exists()
		tools = append(tools, inner)
	}
	for _, child := range value.ForEach {
		tools = append(tools, offeredTools(child, inner)...)
	}
	return tools
}

// recallHint tells the agent how it can reach the originals, or is empty if it can't.
func (t *task) recallHint(history []condense.Entry) (string, error) {
	var stored frame
	err := t.file.View(func(tx *store.Tx) error {
		tx.Decode(store.Frames, 0, &stored)
		return nil
	})
	if err != nil {
		return "", err
	}
	tools := offeredTools(gjson.ParseBytes(stored.Tools), offeredTool{})
	loader := ""
	if at := slices.IndexFunc(tools, func(tool offeredTool) bool { return toolLoader.MatchString(tool.name) }); at >= 0 {
		loader = tools[at].name
	}
	for _, tool := range tools {
		if prefix, found := strings.CutSuffix(tool.name, ReadTool); found {
			return t.toolHint(prefix, tool, loader), nil
		}
	}
	if t.head.Recall {
		return t.toolHint("", offeredTool{}, ""), nil
	}
	// An agent that calls tools in text has them in its system prompt, and one that loads them late is told their names.
	system := wire.Flatten(string(stored.System))
	prefix, listed := toolPrefixIn(system + "\n" + hostText(history))
	if listed && (loader != "" || len(tools) == 0) {
		return t.toolHint(prefix, offeredTool{deferred: loader != ""}, loader), nil
	}
	return t.shellHint(shellOf(tools, system, history)), nil
}

// toolPrefixIn finds the two tools in a text that lists them.
func toolPrefixIn(text string) (prefix string, found bool) {
	if !strings.Contains(text, SearchTool) {
		return "", false
	}
	names := searchToolName.FindAllString(text, -1)
	for _, name := range slices.Backward(names) {
		// A rule file may speak of the tools without the prefix that they have here.
		if candidate := strings.TrimSuffix(name, SearchTool); len(candidate) >= len(prefix) && strings.Contains(text, candidate+ReadTool) {
			prefix, found = candidate, true
		}
	}
	return prefix, found
}

func hostText(history []condense.Entry) string {
	var texts []string
	for _, entry := range history {
		if text := entry.Said(chat.Host); strings.Contains(text, SearchTool) && !strings.HasPrefix(text, chat.CondensedTag) {
			texts = append(texts, text)
		}
	}
	return strings.Join(texts, "\n")
}

func (t *task) toolHint(prefix string, tool offeredTool, loader string) string {
	hint := fmt.Sprintf("To find an original, call %s(query); to see one, %s(handle). The taskId is %q.", prefix+SearchTool, prefix+ReadTool, t.id)
	if tool.group != "" {
		hint += " They are in the namespace " + tool.group + "."
	}
	switch {
	case tool.deferred && loader != "":
		hint += " Load them first, with " + loader + "."
	case tool.deferred:
		hint += " Load them first, with your tool search."
	}
	return hint
}

// shellOf names the agent's shell, if it is offered one or has used one that still is.
func shellOf(tools []offeredTool, system string, history []condense.Entry) string {
	for _, tool := range tools {
		if agent.IsShell(tool.name) || (tool.takesCommand && shellName.MatchString(tool.name)) {
			return tool.name
		}
	}
	if example := shellInText.FindStringSubmatch(system); len(tools) == 0 && example != nil && shellName.MatchString(example[1]) {
		return example[1]
	}
	for _, entry := range slices.Backward(history) {
		for _, part := range entry.Parts {
			offered := len(tools) == 0 || slices.ContainsFunc(tools, func(tool offeredTool) bool { return tool.name == part.Tool })
			if part.Kind == chat.Call && offered && part.Action().Purpose == chat.Shell {
				return part.Tool
			}
		}
	}
	return ""
}

func (t *task) shellHint(shell string) string {
	program, err := os.Executable()
	if err != nil || shell == "" || t.m.scratch {
		return ""
	}
	dataDir, err := filepath.Abs(t.m.dataDir)
	if err != nil {
		return ""
	}
	quote := func(word string) string { return "'" + strings.ReplaceAll(word, "'", `'\''`) + "'" }
	call := ""
	if strings.Contains(strings.ToLower(shell), "powershell") {
		call, quote = "& ", func(word string) string { return "'" + strings.ReplaceAll(word, "'", "''") + "'" }
	}
	word := func(text string) string {
		if plainWord.MatchString(text) {
			return text
		}
		return quote(text)
	}
	task := word(t.id)
	if strings.HasPrefix(t.id, "-") {
		task = "-- " + task
	}
	command := fmt.Sprintf("%s%s search --as-agent --data-dir %s %s 'your question'", call, word(filepath.ToSlash(program)), word(filepath.ToSlash(dataDir)), task)
	return "To find an original, run `" + command + "`. To see one, put show in the place of search, and its handle in the place of the question."
}
