package wire

import (
	"bytes"
	"encoding/json"
	"regexp"
	"strings"

	"github.com/tidwall/gjson"

	"condenser/internal/chat"
)

var toolReference = regexp.MustCompile(`"tool_name"\s*:\s*"([^"]+)"`)

// ReferencedTools names the deferred tools that a message loads.
func ReferencedTools(message []byte) (names []string) {
	if !bytes.Contains(message, []byte(`"tool_reference"`)) {
		return nil
	}
	for _, match := range toolReference.FindAllSubmatch(message, -1) {
		names = append(names, string(match[1]))
	}
	return names
}

// LoadedTools is a list of tools without those that the provider keeps out of the context until a search loads them.
// deferred is about how many those are.
func LoadedTools(tools string) (loaded string, deferred int) {
	if loaded = withoutDeferred(tools); len(loaded) == len(tools) {
		return tools, 0
	}
	return loaded, strings.Count(tools, `"defer_loading"`)
}

func withoutDeferred(tools string) string {
	offered := gjson.Parse(tools)
	if !offered.IsArray() || !strings.Contains(tools, `"defer_loading"`) {
		return tools
	}
	var loaded []string
	for _, tool := range offered.Array() {
		if tool.Get("defer_loading").Bool() {
			continue
		}
		// A namespace holds tools of its own.
		inner := tool.Get("tools").Raw
		loaded = append(loaded, strings.Replace(tool.Raw, inner, withoutDeferred(inner), 1))
	}
	return list(loaded)
}

// Definitions gives, by name, the definition of each tool that the client describes and that is in the context from the start.
func Definitions(tools string) map[string]string {
	definitions := map[string]string{}
	var collect func(list gjson.Result)
	collect = func(list gjson.Result) {
		for _, tool := range list.Array() {
			if inner := chat.First(tool, "tools", "function", "custom", "functionDeclarations"); inner.Exists() {
				collect(inner)
			} else if name := tool.Get("name").Str; name != "" && chat.First(tool, "description", "input_schema", "parameters").Exists() {
				definitions[name] = tool.Raw
			}
		}
	}
	collect(gjson.Parse(withoutDeferred(tools)))
	return definitions
}

// Tool is a tool in a request.
type Tool struct {
	Name string
	// Group is the namespace that holds it, if any.
	Group    string
	Deferred bool
	// TakesCommand says that it has an argument for a command line.
	TakesCommand bool
}

// OfferedTools finds the tools in a request's list at any depth, as each format nests them in its own way.
func OfferedTools(tools []byte) []Tool { return toolsIn(gjson.ParseBytes(tools), Tool{}) }

func toolsIn(value gjson.Result, outer Tool) (tools []Tool) {
	if !value.IsArray() && !value.IsObject() {
		return nil
	}
	inner := outer
	inner.Deferred = outer.Deferred || value.Get("defer_loading").Bool()
	name := value.Get("name")
	if kind := value.Get("type"); !name.Exists() && strings.HasSuffix(kind.Str, "shell") {
		name = kind // a provider's own shell has no name
	}
	if name.Type == gjson.String {
		inner.Name, inner.Group = name.Str, outer.Name
		arguments := chat.First(value, "input_schema", "parameters", "parametersJsonSchema").Get("properties")
		inner.TakesCommand = chat.First(arguments, "command", "cmd", "commands", "CommandLine").Exists()
		tools = append(tools, inner)
	}
	for _, child := range value.ForEach {
		tools = append(tools, toolsIn(child, inner)...)
	}
	return tools
}

// ToolNames lists the tools in a request's list of them, in any format.
func ToolNames(tools json.RawMessage) []string {
	var names []string
	for _, path := range []string{"#.name", "#.function.name", "#.functionDeclarations.#.name|@flatten"} {
		for _, name := range inPlace(tools).Get(path).Array() {
			names = append(names, strings.Clone(name.String()))
		}
	}
	return names
}
