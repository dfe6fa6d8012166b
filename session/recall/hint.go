package recall

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"condenser/condense"
	"condenser/internal/agent"
	"condenser/internal/chat"
	"condenser/internal/wire"
	"condenser/session/archive"
)

// The names of the recall tools. An agent's host may put a prefix before them.
const (
	SearchTool = "condenser_search"
	ReadTool   = "condenser_read"
)

var (
	searchToolName = regexp.MustCompile(`[\w.:-]{0,80}` + SearchTool + `\b`)
	plainWord      = regexp.MustCompile(`^[\w/.:][\w/.:-]*$`)
)

// Hint tells an agent how it can reach the originals of a history, or is empty if it can't.
// dataDir is where a shell would find them, or empty if they will not last.
func Hint(s *archive.Snapshot, history []condense.Entry, dataDir string) (string, error) {
	stored, err := s.Preamble()
	if err != nil {
		return "", err
	}
	// An earlier session's messages say nothing of this one's tools.
	history = slices.DeleteFunc(slices.Clone(history), func(entry condense.Entry) bool { return entry.BeforeHandover != nil })
	tools := wire.OfferedTools(stored.Tools)
	loader := ""
	if at := slices.IndexFunc(tools, func(tool wire.Tool) bool { return agent.LoadsTools(tool.Name) }); at >= 0 {
		loader = tools[at].Name
	}
	for _, tool := range tools {
		if prefix, found := strings.CutSuffix(tool.Name, ReadTool); found {
			return toolHint(s.ID(), prefix, tool, loader), nil
		}
	}
	if s.Setup().Recall {
		return toolHint(nameForAgent(s), "", wire.Tool{}, ""), nil
	}
	// An agent that calls tools in text has them in its system prompt, and one that loads them late is told their names.
	system := wire.Flatten(string(stored.System))
	prefix, listed := toolPrefixIn(system + "\n" + hostText(history))
	if listed && (loader != "" || len(tools) == 0) {
		return toolHint(s.ID(), prefix, wire.Tool{Deferred: loader != ""}, loader), nil
	}
	shell := shellOf(tools, system, history)
	// An agent that calls its tools from scripts may be told of their namespace alone.
	if prefix := agent.ListedToolPrefix(system, "condenser"); shell == "" && prefix != "" {
		return toolHint(s.ID(), prefix, wire.Tool{}, ""), nil
	}
	return shellHint(s.ID(), dataDir, shell), nil
}

// toolPrefixIn finds the prefix that the recall tools' names have in a text that lists them.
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

func toolHint(taskID, prefix string, tool wire.Tool, loader string) string {
	hint := fmt.Sprintf("To find an original, call %s(query); to see one, %s(handle). The taskId is %q.", prefix+SearchTool, prefix+ReadTool, taskID)
	if tool.Group != "" {
		hint += " They are in the namespace " + tool.Group + "."
	}
	switch {
	case tool.Deferred && loader != "":
		hint += " Load them first, with " + loader + "."
	case tool.Deferred:
		hint += " Load them first, with your tool search."
	}
	return hint
}

// shellOf names the agent's shell, if it is offered one or has used one that still is.
func shellOf(tools []wire.Tool, system string, history []condense.Entry) string {
	for _, tool := range tools {
		if agent.IsShell(tool.Name) || (tool.TakesCommand && agent.IsNamedLikeShell(tool.Name)) {
			return tool.Name
		}
	}
	if shell := agent.ShellCalledInText(system); len(tools) == 0 && shell != "" {
		return shell
	}
	for _, entry := range slices.Backward(history) {
		for _, part := range entry.Parts {
			offered := len(tools) == 0 || slices.ContainsFunc(tools, func(tool wire.Tool) bool { return tool.Name == part.Tool })
			if part.Kind == chat.Call && offered && part.Action().Purpose == chat.Shell {
				return part.Tool
			}
		}
	}
	return ""
}

func shellHint(taskID, dataDir, shell string) string {
	program, err := os.Executable()
	if err != nil || shell == "" || dataDir == "" {
		return ""
	}
	dataDir, err = filepath.Abs(dataDir)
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
	task := word(taskID)
	if strings.HasPrefix(taskID, "-") {
		task = "-- " + task
	}
	command := fmt.Sprintf("%s%s search --as-agent --data-dir %s %s 'your question'", call, word(filepath.ToSlash(program)), word(filepath.ToSlash(dataDir)), task)
	return "To find an original, run `" + command + "`. To see one, put show in the place of search, and its handle in the place of the question."
}
