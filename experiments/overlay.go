package experiments

import (
	"encoding/json"
	"errors"
	"fmt"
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
	r := applyLayers(s, Layer{Settings: data})
	var errs []error
	for _, mistake := range r.Mistakes {
		errs = append(errs, errors.New(mistake.Message))
	}
	if errs != nil {
		return s, errors.Join(errs...)
	}
	return r.Settings, nil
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

var lineEnds = strings.NewReplacer("\r\n", "\n", "\r", "\n")

// membersOf parses a JSON object. It returns nil for null, and for input that holds only white space and comments.
func membersOf(data []byte) (map[string]any, error) {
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
	members, isObject := root.(map[string]any)
	if root != nil && !isObject {
		return nil, errors.New(`settings must be a JSON object, such as {"autoCondenseContext": true}`)
	}
	return members, nil
}

func syntaxError(err error) error {
	cause := strings.TrimPrefix(err.Error(), "hujson: ")
	// The parser quotes a bad literal, which may be a key.
	if place, _, found := strings.Cut(cause, "invalid literal"); found {
		cause = place + `put names and text in double quotes, on one line, and write \ as \\`
	}
	return fmt.Errorf("not valid JSON: %s", cause)
}

// set stores one value by its dotted name. For a group it takes only nil, which resets the group.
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
	switch example, isGroup := groupExamples[name]; {
	case name == "$schema":
	case !isGroup:
		return unknownSetting(name)
	case value != nil:
		return fmt.Errorf("setting %s %w", name, mustBe(value, "an object, such as "+example))
	case name == "modelThresholds":
		s.ModelThresholds = nil
	case name == "modelWindows":
		s.ModelWindows = nil
	case name == "summarizer":
		s.Summarizer = Default().Summarizer
	}
	return nil
}

// groupExamples holds the names whose value is an object of more settings.
var groupExamples = map[string]string{
	section:           `{"autoCondenseContext": true}`,
	"modelThresholds": `{"gpt-5": 0.6}`,
	"modelWindows":    `{"qwen3:8b": 32768}`,
	"summarizer":      `{"provider": "builtin"}`,
}
