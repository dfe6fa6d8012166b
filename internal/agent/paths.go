package agent

import (
	"regexp"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"condenser/internal/agent/profile"
	"condenser/internal/chat"
)

// pathElement finds the files in an argument that lists several as XML.
var pathElement = regexp.MustCompile(`<path>([^<\n]+)</path>`)

func pathsIn(args gjson.Result) []string {
	if path := chat.First(args, pathArguments...).Str; path != "" {
		return []string{path}
	}
	var paths []string
	for _, path := range chat.First(args, "paths", "files.#.path", "replacements.#.filePath").Array() {
		if path.Str != "" {
			paths = append(paths, path.Str)
		}
	}
	for _, match := range pathElement.FindAllStringSubmatch(chat.First(args, "args", "file").Str, -1) {
		paths = append(paths, strings.TrimSpace(match[1]))
	}
	return paths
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
	from, to := chat.First(args, "source", "from", "old_path").Str, chat.First(args, "destination", "to", "new_path").Str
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
		return profile.Diffed(strings.Join(appendLeaves(nil, args), "\n"))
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
