package experiments

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"strings"

	"github.com/tailscale/hujson"

	"condenser/internal/textfile"
)

// File is a settings file as it was last read.
type File struct {
	// Text is the last that could be parsed, so that a slip while editing changes nothing.
	Text string
	// Problem says why the present text is not used.
	Problem string
}

// Reread returns the file as it is now. An optional one that is missing holds no settings.
func (f File) Reread(path string, optional bool) File {
	data, err := os.ReadFile(path)
	if optional && errors.Is(err, fs.ErrNotExist) {
		return File{}
	}
	if err != nil {
		return File{f.Text, fmt.Sprintf("cannot read the settings: %v", err)}
	}
	data = textfile.Decode(data)
	if _, err := membersOf(data); err != nil {
		return File{f.Text, err.Error()}
	}
	return File{Text: string(data)}
}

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

// watchedFile is a file that is being followed. last is how it was at the last look.
type watchedFile struct {
	inForce, last File
	isOptional    bool
}

// reread counts a state once it has been seen twice, since an editor may empty or remove the file while it saves.
func (w *watchedFile) reread(path string) (hasChanged bool) {
	now := w.inForce.Reread(path, w.isOptional)
	if hasChanged = now == w.last && now != w.inForce; hasChanged {
		w.inForce = now
	}
	w.last = now
	return hasChanged
}
