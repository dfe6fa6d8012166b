package archive

import (
	"encoding/json"
	"maps"
	"reflect"
	"regexp"
	"slices"
	"strconv"
)

// renewedOnImport matches the paths of what an import sets anew, or works out again from the messages.
var renewedOnImport = regexp.MustCompile(`^stored\.(?:head\.(?:life|restored|draft|summary\.(?:taskId|updatedAt))|nodes\.\d+\.(?:identity|size|results|skippable))$`)

// IgnoredEdits compares the Contents in an export with those in a new export of the task that it gave.
// It returns the paths at which they differ, such as "stored.head.summary.title".
func (all *Contents) IgnoredEdits(export, again []byte) []string {
	var given, kept struct{ Stored any }
	_, _ = json.Unmarshal(export, &given), json.Unmarshal(again, &kept) // both have been read or written before
	return slices.DeleteFunc(differences("stored", given.Stored, kept.Stored), func(path string) bool {
		isEditedMessage := func(number int) bool { return path == "stored.spellings."+strconv.Itoa(number) }
		return slices.ContainsFunc(all.Edited, isEditedMessage)
	})
}

// differences compares two JSON values. A field that is left out is the same as a zero one.
func differences(path string, value, other any) (paths []string) {
	fields, others := fieldsOf(value), fieldsOf(other)
	isZero := func(value any) bool { return value == nil || reflect.ValueOf(value).IsZero() }
	switch {
	case renewedOnImport.MatchString(path), isZero(value) && isZero(other):
		return nil
	case fields == nil && others == nil && value != other:
		return []string{path}
	}
	names := slices.Concat(slices.Collect(maps.Keys(fields)), slices.Collect(maps.Keys(others)))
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
