package launch

import (
	"encoding/json"
	"strconv"
	"strings"
)

// Object is a settings file, or a part of one.
type Object = map[string]any

// At follows names into nested objects. What is missing is nil.
func At(value any, names ...string) any {
	for _, name := range names {
		members, _ := value.(Object)
		value = members[name]
	}
	return value
}

func TextAt(value any, names ...string) string {
	text, _ := At(value, names...).(string)
	return text
}

func ObjectAt(value any, names ...string) Object {
	members, _ := At(value, names...).(Object)
	return members
}

func ListAt(value any, names ...string) []any {
	list, _ := At(value, names...).([]any)
	return list
}

// WithID finds a model in a list of them.
func WithID(models []any, id string) Object {
	for _, model := range models {
		if TextAt(model, "id") == id {
			return ObjectAt(model)
		}
	}
	return nil
}

// Merged lays each layer over those before it, object by object, and changes none of them.
func Merged(layers ...Object) Object {
	sum := Object{}
	for _, layer := range layers {
		for name, value := range layer {
			if members, isObject := value.(Object); isObject {
				value = Merged(ObjectAt(sum, name), members)
			}
			sum[name] = value
		}
	}
	return sum
}

func Encode(value any) string {
	text, _ := json.Marshal(value)
	return string(text)
}

// IsOn reads a variable that is a switch.
func IsOn(value string) bool {
	return map[string]bool{"1": true, "true": true, "yes": true, "on": true}[strings.ToLower(strings.TrimSpace(value))]
}

// Number reads a positive number from a settings file or a text, or gives zero.
func Number(value any) float64 {
	text, isText := value.(string)
	if !isText {
		text = Encode(value)
	}
	if parsed, err := strconv.ParseFloat(strings.TrimSpace(text), 64); err == nil && parsed > 0 && parsed <= Endless {
		return parsed
	}
	return 0
}

func Count(value any) int { return int(Number(value)) }
