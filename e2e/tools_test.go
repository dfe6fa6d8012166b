package e2e

import (
	"encoding/json"
	"fmt"
	"regexp"
	"strings"

	"condenser/internal/llm/llmtest"
)

type object = map[string]any

func encode(value any) string {
	text, _ := json.Marshal(value)
	return string(text)
}

func call(name string, arguments object) llmtest.Call {
	return llmtest.Call{Name: name, Arguments: encode(arguments)}
}

// tools make calls as an agent's own tools take them.
type tools struct {
	read   func(path string) llmtest.Call
	write  func(path, text string) llmtest.Call
	edit   func(path, old, new string) llmtest.Call
	shell  func(command string) llmtest.Call
	recall func(llmtest.Request) llmtest.Call
}

// usualTools takes the names of the tools that read, write, edit and run, then those of their arguments.
func usualTools(names, arguments string) tools {
	name, argument := strings.Fields(names), strings.Fields(arguments)
	path, content, before, after := argument[0], argument[1], argument[2], argument[3]
	return tools{
		read:  func(file string) llmtest.Call { return call(name[0], object{path: file}) },
		write: func(file, text string) llmtest.Call { return call(name[1], object{path: file, content: text}) },
		edit: func(file, old, new string) llmtest.Call {
			return call(name[2], object{path: file, before: old, after: new})
		},
		shell:  func(command string) llmtest.Call { return call(name[3], object{"command": command}) },
		recall: recallByTool,
	}
}

// recallByTool finds the search tool under whatever prefix the agent gives it.
func recallByTool(request llmtest.Request) llmtest.Call {
	for _, name := range request.Tools {
		if strings.HasSuffix(name, "condenser_search") {
			return call(name, object{"query": factQuery})
		}
	}
	return call("no_recall_tool_was_offered", object{})
}

var searchCommand = regexp.MustCompile("`([^`]* search [^`]*')your question('[^`]*)`")

// recallByShell runs the command that the condensed message gives, as it is written.
func recallByShell(shell func(string) llmtest.Call) func(llmtest.Request) llmtest.Call {
	return func(request llmtest.Request) llmtest.Call {
		given := searchCommand.FindStringSubmatch(request.Text)
		if given == nil {
			return shell("echo no search command was given")
		}
		return shell(given[1] + factQuery + given[2])
	}
}

// codexTools are called from a script, as Codex's current models do.
func codexTools() tools {
	script := func(tool string, argument any) llmtest.Call {
		return llmtest.Call{Name: "exec", Input: fmt.Sprintf("text(await tools.%s(%s));", tool, encode(argument))}
	}
	t := patchTools(func(patch string) llmtest.Call { return script("apply_patch", patch) })
	t.shell = func(command string) llmtest.Call { return script("exec_command", object{"cmd": command}) }
	t.read = func(path string) llmtest.Call { return t.shell("cat " + path) }
	t.recall = func(llmtest.Request) llmtest.Call {
		return script("mcp__condenser__condenser_search", object{"query": factQuery})
	}
	return t
}

// patchTools write and edit as OpenAI's models do.
func patchTools(apply func(patch string) llmtest.Call) tools {
	patch := func(format string, args ...any) llmtest.Call {
		return apply("*** Begin Patch\n" + fmt.Sprintf(format, args...) + "*** End Patch")
	}
	return tools{
		write: func(path, text string) llmtest.Call { return patch("*** Add File: %s\n+%s", path, text) },
		edit: func(path, old, new string) llmtest.Call {
			return patch("*** Update File: %s\n@@\n-%s\n+%s\n", path, old, new)
		},
		recall: recallByTool,
	}
}

func piTools() tools {
	t := usualTools("read write edit bash", "path content oldText newText")
	t.edit = func(path, old, new string) llmtest.Call {
		return call("edit", object{"path": path, "edits": []object{{"oldText": old, "newText": new}}})
	}
	return t
}

func geminiTools() tools {
	t := usualTools("read_file write_file replace run_shell_command", "file_path content old_string new_string")
	t.edit = func(path, old, new string) llmtest.Call {
		return call("replace", object{"file_path": path, "instruction": "Reword it.", "old_string": old, "new_string": new})
	}
	t.recall = recallByShell(t.shell)
	return t
}

func clineTools() tools {
	t := patchTools(func(patch string) llmtest.Call { return call("apply_patch", object{"input": patch}) })
	t.shell = func(command string) llmtest.Call { return call("run_commands", object{"commands": []string{command}}) }
	t.read = func(path string) llmtest.Call { return call("read_files", object{"files": []object{{"path": path}}}) }
	return t
}

func copilotTools() tools {
	t := usualTools("view create edit bash", "path file_text old_str new_str")
	t.shell = func(command string) llmtest.Call {
		return call("bash", object{"command": command, "description": "Tidy up"})
	}
	return t
}
