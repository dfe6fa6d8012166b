package llm

import (
	"bytes"
	"regexp"
	"strings"

	"github.com/tidwall/gjson"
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
func LoadedTools(tools string) string {
	list := gjson.Parse(tools)
	if !list.IsArray() || !strings.Contains(tools, `"defer_loading"`) {
		return tools
	}
	var loaded []string
	for _, tool := range list.Array() {
		if tool.Get("defer_loading").Bool() {
			continue
		}
		// A namespace holds tools of its own.
		inner := tool.Get("tools").Raw
		loaded = append(loaded, strings.Replace(tool.Raw, inner, LoadedTools(inner), 1))
	}
	return "[" + strings.Join(loaded, ",") + "]"
}
