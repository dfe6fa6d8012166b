package importer

import (
	"encoding/json"
	"maps"
	"reflect"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// renewedOnImport matches the paths of what an import sets anew, or works out again from the messages.
var renewedOnImport = regexp.MustCompile(`\.taskId$|^\.stored\.(?:head\.(?:life|restored|draft|summary\.updatedAt)|nodes\.\d+\.(?:identity|size|results|skippable))$`)

// ignoredEdits compares an export with a new one of the task that it gave, in which some nodes' messages were edited.
// It names the fields that differ, quoted: "pins", or within what is stored a path such as "stored.head.summary.title".
func ignoredEdits(export, again []byte, edited []int) (names []string) {
	var given, kept any
	_, _ = json.Unmarshal(export, &given), json.Unmarshal(again, &kept) // both have been read or written before
	for _, path := range differences("", given, kept) {
		name, _, _ := strings.Cut(path[1:], ".")
		if name == "stored" {
			name = path[1:]
		}
		if !slices.ContainsFunc(edited, func(number int) bool { return name == "stored.spellings."+strconv.Itoa(number) }) {
			names = append(names, strconv.Quote(name))
		}
	}
	return slices.Compact(names)
}

// differences lists the paths at which two JSON values differ. A field that is left out is the same as a zero one.
func differences(path string, given, kept any) (paths []string) {
	isZero := func(value any) bool { return value == nil || reflect.ValueOf(value).IsZero() }
	if reflect.DeepEqual(given, kept) || (isZero(given) && isZero(kept)) || renewedOnImport.MatchString(path) {
		return nil
	}
	fields, others := fieldsOf(given), fieldsOf(kept)
	if fields == nil && others == nil {
		return []string{path}
	}
	names := slices.Collect(maps.Keys(fields))
	// Outside of what is stored, a later release may show more fields.
	if _, isObject := given.(map[string]any); !isObject || strings.HasPrefix(path, ".stored") {
		names = slices.AppendSeq(names, maps.Keys(others))
	}
	slices.Sort(names)
	for _, name := range slices.Compact(names) {
		paths = append(paths, differences(path+"."+name, fields[name], others[name])...)
	}
	return paths
}

// fieldsOf gives an object's fields, or an array's items by their index. It is nil for any other value.
func fieldsOf(value any) map[string]any {
	fields, _ := value.(map[string]any)
	if items, isArray := value.([]any); isArray {
		fields = map[string]any{}
		for at, item := range items {
			fields[strconv.Itoa(at)] = item
		}
	}
	return fields
}
