package copilot

import (
	"cmp"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"condenser/internal/agent/profile"
	"condenser/internal/chat"
)

// Copilot CLI keeps its todos in a table, which its model writes with SQL.
var (
	todoWrite    = profile.Pattern(`(?i)\b(?:into|update|delete from)\s+todos\b`)
	sqlStatement = profile.Pattern(`(?:'[^']*'|[^;'])+`)
	sqlInsert    = profile.Pattern(`(?is)^\s*insert\b[^(]*\btodos\s*\(([^)]*)\)\s*values(.*)`)
	sqlChange    = profile.Pattern(`(?is)^\s*(?:update\s+todos\s+set\b.*?\bstatus\s*=\s*'(\w+)'.*?|delete\s+from\s+todos\s*)(?:\bwhere\b(.*))?$`)
	sqlRow       = profile.Pattern(`\(((?:'[^']*'|[^()'])*)\)`)
	sqlValue     = profile.Pattern(`'((?:[^']|'')*)'|[^,\s']+`)
	sqlNamesAnID = profile.Pattern(`(?i)^\s*id\s*(?:=|in\b)`)
)

func writesTodoTable(_ string, args gjson.Result) bool {
	query := args.Get("query").Str
	return query != "" && args.Get("description").Exists() && todoWrite().MatchString(query)
}

// todosAfterSQL follows the plain statements. One that picks its rows by anything but their ids changes nothing.
func todosAfterSQL(list []chat.Todo, args gjson.Result, _ string) ([]chat.Todo, bool) {
	rowsLeft := profile.MostTodos
	for _, statement := range sqlStatement().FindAllString(args.Get("query").Str, -1) {
		if insert := sqlInsert().FindStringSubmatch(statement); insert != nil {
			columns := sqlValues(strings.ToLower(insert[1]))
			for _, row := range sqlRow().FindAllStringSubmatch(insert[2], rowsLeft) {
				rowsLeft--
				todo := todoOfRow(columns, sqlValues(row[1]))
				list = append(slices.DeleteFunc(list, func(old chat.Todo) bool { return old.ID == todo.ID }), todo)
			}
			continue
		}
		change := sqlChange().FindStringSubmatch(statement)
		if change == nil || (change[2] != "" && !sqlNamesAnID().MatchString(change[2])) {
			continue
		}
		status, condition := change[1], change[2]
		isPicked := func(todo chat.Todo) bool { return condition == "" || strings.Contains(condition, "'"+todo.ID+"'") }
		if status == "" {
			list = slices.DeleteFunc(list, isPicked)
		}
		for i := range list {
			if status != "" && isPicked(list[i]) {
				list[i].State = profile.ProgressOf(status)
			}
		}
	}
	return list, true
}

func todoOfRow(columns, values []string) chat.Todo {
	field := func(name string) string {
		if at := slices.Index(columns, name); at >= 0 && at < len(values) {
			return values[at]
		}
		return ""
	}
	return chat.Todo{ID: cmp.Or(field("id"), field("title")), Text: cmp.Or(field("title"), field("description")), State: profile.ProgressOf(field("status"))}
}

func sqlValues(list string) []string {
	var values []string
	for _, match := range sqlValue().FindAllStringSubmatch(list, -1) {
		values = append(values, strings.ReplaceAll(cmp.Or(match[1], match[0]), "''", "'"))
	}
	return values
}
