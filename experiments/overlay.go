package experiments

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"

	"github.com/tailscale/hujson"

	"condenser/internal/textfile"
)

const (
	// section is the name that editors keep these settings under.
	section = "condenser"

	// maxBytes is far above any real settings, and keeps the parser's recursion within the stack.
	maxBytes = 256 << 10
)

// With returns s with the settings in a JSON object laid over it. Comments, trailing commas, dotted names
// and a "condenser" section are accepted. A null or an empty string restores a default. If anything is
// wrong, s comes back unchanged with an error that has a line for each mistake.
func (s Settings) With(data []byte) (Settings, error) {
	members, err := membersOf(data)
	if err != nil {
		return s, err
	}
	next := s
	if err := next.setAll("", members); err != nil {
		return s, err
	}
	return next, nil
}

// WithFile is With for a file, in UTF-8 or UTF-16. The error for a missing file matches fs.ErrNotExist.
func (s Settings) WithFile(path string) (Settings, error) {
	data, err := os.ReadFile(path)
	if err != nil {
		return s, fmt.Errorf("cannot read the settings: %w", err)
	}
	next, err := s.With(textfile.Decode(data))
	if err != nil {
		return s, fmt.Errorf("%s: %w", path, err)
	}
	return next, nil
}

func membersOf(data []byte) (map[string]any, error) {
	root, err := parse(data)
	members, isObject := root.(map[string]any)
	if root != nil && !isObject {
		return nil, errors.New(`settings must be a JSON object, such as {"autoCondenseContext": true}`)
	}
	return members, err
}

var lineEnds = strings.NewReplacer("\r\n", "\n", "\r", "\n")

// parse returns nil for input that holds only white space and comments.
func parse(data []byte) (any, error) {
	if len(data) > maxBytes {
		return nil, fmt.Errorf("settings are larger than %d KB: check that this is the right file", maxBytes>>10)
	}
	// A // comment ends only at LF, so the last line needs one, and so does a file whose lines end in CR.
	data = append([]byte(lineEnds.Replace(string(data))), '\n')
	if _, err := hujson.Parse(slices.Concat(data, []byte("null"))); err == nil {
		return nil, nil
	}
	standard, err := hujson.Standardize(data)
	if err != nil {
		return nil, syntaxError(err)
	}
	var root any
	if err := json.Unmarshal(standard, &root); err != nil {
		return nil, syntaxError(err)
	}
	return root, nil
}

func syntaxError(err error) error {
	cause := strings.TrimPrefix(err.Error(), "hujson: ")
	// The parser quotes a bad literal, which may be a key.
	if place, _, found := strings.Cut(cause, "invalid literal"); found {
		cause = place + `put names and text in double quotes, on one line, and write \ as \\`
	}
	return fmt.Errorf("not valid JSON: %s", cause)
}

// setAll goes in order of name, so that "summarizer.model" is laid over "summarizer".
func (s *Settings) setAll(prefix string, members map[string]any) error {
	var errs []error
	for _, key := range slices.Sorted(maps.Keys(members)) {
		errs = append(errs, s.set(strings.TrimPrefix(prefix+key, section+"."), members[key]))
	}
	return errors.Join(errs...)
}

func (s *Settings) set(name string, value any) error {
	if text, ok := value.(string); ok && strings.TrimSpace(text) == "" {
		value = nil
	}
	if set, ok := setters[name]; ok {
		if err := set(s, value); err != nil {
			return fmt.Errorf("setting %s %w", name, err)
		}
		return nil
	}
	if setting, model, ok := splitPerModel(name); ok {
		return s.setPerModel(setting, model, value)
	}
	members, isObject := value.(map[string]any)
	switch name {
	case "$schema":
		return nil
	case section:
		if isObject || value == nil {
			return s.setAll("", members)
		}
	case "modelThresholds", "modelWindows":
		if isObject || value == nil {
			s.clearPerModel(name)
			return s.setAll(name+".", members)
		}
	case "summarizer":
		if value == nil {
			s.Summarizer = Default().Summarizer
		}
		if isObject || value == nil {
			return s.setAll(name+".", members)
		}
	default:
		return unknownSetting(name)
	}
	return fmt.Errorf("setting %s %w", name, mustBe(value, "an object, such as "+groupExamples[name]))
}

var groupExamples = map[string]string{
	section:           `{"autoCondenseContext": true}`,
	"modelThresholds": `{"gpt-5": 0.6}`,
	"modelWindows":    `{"qwen3:8b": 32768}`,
	"summarizer":      `{"provider": "builtin"}`,
}
