package agent

import (
	"regexp"
	"slices"
	"strings"

	"github.com/tidwall/gjson"
)

// pathElement is how Roo lists several files in one argument.
var pathElement = regexp.MustCompile(`<path>([^<\n]+)</path>`)

func pathsIn(args gjson.Result) []string {
	if path := first(args, pathArguments).Str; path != "" {
		return []string{path}
	}
	var paths []string
	for _, path := range first(args, []string{"paths", "files.#.path"}).Array() {
		if path.Str != "" {
			paths = append(paths, path.Str)
		}
	}
	for _, match := range pathElement.FindAllStringSubmatch(first(args, []string{"args", "file"}).Str, -1) {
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
