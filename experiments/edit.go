package experiments

import (
	"fmt"
	"strings"

	"github.com/tailscale/hujson"
)

// Sets reports whether the file gives a setting any value.
func (f File) Sets(name string) bool {
	_, isSet := Resolve(Layer{Settings: []byte(f.Text)}).sources[name]
	return isSet
}

// WithFlag returns the file's text with a flag that it doesn't set yet, as its first member. All else stays as it is, comments too.
func (f File) WithFlag(name string, isOn bool) (string, error) {
	lineEnd := "\n"
	if strings.Contains(f.Text, "\r\n") {
		lineEnd = "\r\n"
	}
	text := f.Text
	if members, _ := membersOf([]byte(text)); members == nil {
		text = strings.TrimLeft(text+lineEnd, "\r\n") + "{}" + lineEnd
	}
	root, err := hujson.Parse([]byte(strings.ReplaceAll(text, "\r", "\n") + "\n"))
	if err != nil {
		return "", syntaxError(err)
	}
	after := ","
	if object, isObject := root.Value.(*hujson.Object); isObject && len(object.Members) == 0 {
		after = lineEnd
	}
	inside := root.StartOffset + len("{")
	return fmt.Sprintf("%s%s  %q: %t%s%s", text[:inside], lineEnd, name, isOn, after, text[inside:]), nil
}
