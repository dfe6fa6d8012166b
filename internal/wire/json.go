package wire

import (
	"encoding/json"
	"strings"
	"unsafe"

	"github.com/tidwall/gjson"
	"github.com/tidwall/sjson"

	"condenser/internal/chat"
)

// inPlace reads JSON that never changes without copying it, as it may hold megabytes of pictures.
func inPlace(raw []byte) gjson.Result {
	return gjson.Parse(unsafe.String(unsafe.SliceData(raw), len(raw)))
}

// validJSON is a message as it may be sent.
func validJSON(m *chat.Message) string { return string(chat.ValidText(m.Raw)) }

func typeOf(value gjson.Result) string { return value.Get("type").Str }

func list(items []string) string { return "[" + strings.Join(items, ",") + "]" }

func appendList(out []byte, items []json.RawMessage) []byte {
	out = append(out, '[')
	for i, item := range items {
		if i > 0 {
			out = append(out, ',')
		}
		out = append(out, item...)
	}
	return append(out, ']')
}

// set and remove take paths that this package wrote, on which sjson does not fail.
func set(object, path, value string) string {
	edited, _ := sjson.SetRaw(object, path, value)
	return edited
}

func remove(object string, paths ...string) string {
	for _, path := range paths {
		object, _ = sjson.Delete(object, path)
	}
	return object
}

// editField replaces a field, if the object has it. An unchanged object keeps its spelling.
func editField(object, path string, edit func(gjson.Result) string) string {
	value := gjson.Get(object, path)
	if value.Type == gjson.Null {
		return object
	}
	edited := edit(value)
	if edited == value.Raw {
		return object
	}
	return set(object, path, edited)
}

// editItems is editField for each item of a list.
func editItems(object, path string, edit func(gjson.Result) string) string {
	return editField(object, path, func(items gjson.Result) string { return mapList(items, edit) })
}

// withoutItems drops the items of a list that are picked.
func withoutItems(object, path string, picks func(gjson.Result) bool) string {
	return editItems(object, path, func(item gjson.Result) string {
		if picks(item) {
			return ""
		}
		return item.Raw
	})
}

// mapList edits a JSON list. An item that comes back empty is dropped; an unchanged list keeps its spelling.
func mapList(items gjson.Result, edit func(gjson.Result) string) string {
	if !items.IsArray() {
		return items.Raw
	}
	var edited []string
	changed := false
	for _, item := range items.Array() {
		raw := edit(item)
		changed = changed || raw != item.Raw
		if raw != "" {
			edited = append(edited, raw)
		}
	}
	if !changed {
		return items.Raw
	}
	return list(edited)
}

// mapStrings edits the strings at any depth of a value, given the name of the field that holds each.
func mapStrings(value gjson.Result, field string, edit func(field string, text gjson.Result) string) string {
	switch {
	case value.Type == gjson.String:
		return edit(field, value)
	case value.IsArray():
		return mapList(value, func(item gjson.Result) string { return mapStrings(item, field, edit) })
	case !value.IsObject():
		return value.Raw
	}
	var fields []string
	changed := false
	for name, member := range value.ForEach {
		edited := mapStrings(member, name.Str, edit)
		fields = append(fields, name.Raw+":"+edited)
		changed = changed || edited != member.Raw
	}
	if !changed {
		return value.Raw
	}
	return "{" + strings.Join(fields, ",") + "}"
}

// argumentObject reads arguments given as an object, as JSON in a string, or as free text.
func argumentObject(arguments gjson.Result) string {
	text := strings.TrimSpace(arguments.String())
	switch {
	case text == "":
		return "{}"
	case strings.HasPrefix(text, "{") && chat.IsJSON(text):
		return string(chat.ValidText([]byte(text)))
	}
	return `{"input":` + chat.Quote(arguments.String()) + `}`
}

// isEncodedJSON reports whether arguments are a string of JSON, as OpenAI's formats want them.
func isEncodedJSON(arguments gjson.Result) bool {
	return arguments.Type == gjson.String && chat.IsJSON(arguments.Str)
}

// encodeArguments makes the arguments at a path a string of JSON.
func encodeArguments(object, path string) string {
	arguments := gjson.Get(object, path)
	if isEncodedJSON(arguments) {
		return object
	}
	return set(object, path, chat.Quote(argumentObject(arguments)))
}

// objectArguments makes the arguments at a path an object.
func objectArguments(object, path string) string {
	arguments := gjson.Get(object, path)
	if arguments.IsObject() {
		return object
	}
	return set(object, path, argumentObject(arguments))
}
