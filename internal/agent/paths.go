package agent

import (
	"regexp"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"condenser/internal/chat"
)

// pathElement finds the files in an argument that lists several as XML.
var pathElement = regexp.MustCompile(`<path>([^<\n]+)</path>`)

func pathsIn(args gjson.Result) []string {
	if path := chat.First(args, pathArguments...).Str; path != "" {
		return []string{path}
	}
	var paths []string
	for _, path := range chat.First(args, "paths", "files.#.path").Array() {
		if path.Str != "" {
			paths = append(paths, path.Str)
		}
	}
	for _, match := range pathElement.FindAllStringSubmatch(chat.First(args, "args", "file").Str, -1) {
		paths = append(paths, strings.TrimSpace(match[1]))
	}
	return paths
}

// pathWords stand in the name of an argument that may hold a file.
var pathWords = []string{"path", "file", "filename", "uri", "target"}

var fileName = pattern(`^(?:file://)?([^\s@:]*(?::\\[^\s@]*)?\.[A-Za-z]\w{0,7})$`)

// filesAmong finds files by their shape, under names that we don't know. It also looks into a list of edits.
func filesAmong(args gjson.Result) []string {
	records := []gjson.Result{args}
	for _, value := range args.Get("@values").Array() {
		if value.IsArray() {
			records = append(records, value.Array()...)
		}
	}
	var files []string
	for _, record := range records {
		record.ForEach(func(name, value gjson.Result) bool {
			if hasAny(wordsOf(name.Str), pathWords) {
				files = append(files, firstGroup(fileName(), value.Str))
			}
			return true
		})
	}
	slices.Sort(files)
	return slices.DeleteFunc(slices.Compact(files), func(file string) bool { return file == "" })
}

// saysItEdits reports whether a tool's name says that it changes a file.
func saysItEdits(name []string) bool {
	return hasAny(name, editingWords) || (slices.Contains(name, "file") && hasAny(name, []string{"create", "save", "delete", "remove"}))
}

// movedIn returns the changes of a call that moves or renames a file, or nil.
func movedIn(name []string, args gjson.Result) []chat.Change {
	if !hasAny(name, []string{"move", "rename"}) || !hasAny(name, []string{"file", "path"}) {
		return nil
	}
	var from, to string
	args.ForEach(func(argument, value gjson.Result) bool {
		switch words := wordsOf(argument.Str); {
		case slices.Contains(words, "id"):
		case hasAny(words, []string{"destination", "dest", "dst", "to", "new", "target"}):
			to = value.Str
		case hasAny(words, []string{"source", "src", "from", "old", "path"}):
			from = value.Str
		}
		return true
	})
	if from == "" || to == "" {
		return nil
	}
	return chat.Move(from, to)
}

// changesTo returns what a call that edits files does to them.
func changesTo(paths, name []string, args gjson.Result) []chat.Change {
	if moved := movedIn(name, args); moved != nil {
		return moved
	}
	change := chat.Change{Added: chat.First(args, textArguments...).Str}
	if len(paths) == 0 {
		return diffed(strings.Join(appendLeaves(nil, args), "\n"))
	}
	if args.Get("type").Str == "delete_file" || hasAny(name, []string{"delete", "remove"}) {
		change.Fate = chat.Deleted
	}
	var changes []chat.Change
	for _, change.Path = range paths {
		changes = append(changes, change)
	}
	return changes
}
