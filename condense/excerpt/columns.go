package excerpt

import (
	"regexp"
	"slices"
	"strings"
)

// This file finds the secrets that stand in a table, under a heading that names them.

// gap parts the columns of a table that is aligned with spaces.
const gap = "  "

var cellSeparators = []string{"|", "│", ",", ";", "\t", gap}

// withoutSecretColumns redacts the tables of a text, and those that one of its lines quotes, as JSON does.
func withoutSecretColumns(text string) string {
	lines := redactTables(strings.Split(text, "\n"))
	for at, line := range lines {
		if strings.Contains(line, `\n`) {
			lines[at] = strings.Join(redactTables(strings.Split(line, `\n`)), `\n`)
		}
	}
	return strings.Join(lines, "\n")
}

func redactTables(lines []string) []string {
	var current table
	for at, line := range lines {
		if current.goesOnIn(line) {
			lines[at] = current.redact(line)
		} else {
			current = table{}
		}
		if next := tableHeadedBy(lines, at); next.separator != "" && !current.hasShapeOf(line) {
			current = next
		}
	}
	return lines
}

// A table has at least one column of secrets, unless it is the zero value.
type table struct {
	separator string
	headings  []cell
	// isCertain says that it can't be code, or a list of names and their values.
	isCertain bool
}

// A cell is without its padding and quotes, and starts at from in its line.
type cell struct {
	text string
	from int
}

func tableHeadedBy(lines []string, at int) table {
	const longestHeading = 2 << 10
	line := lines[at]
	if isCode := strings.Contains(line, "="); isCode || len(line) > longestHeading || !mayNameSecret(line) {
		return table{}
	}
	for _, separator := range cellSeparators {
		if !strings.Contains(line, separator) {
			continue
		}
		t := table{separator: separator, headings: cellsOf(line, separator)}
		filled := slices.DeleteFunc(slices.Clone(t.headings), func(c cell) bool { return c.text == "" })
		if len(filled) > 1 && slices.ContainsFunc(filled, cell.namesSecret) {
			isFirstRow := at == 0 || !t.hasShapeOf(lines[at-1])
			t.isCertain = isFirstRow && separator != gap && !strings.Contains(line, ", ")
			return t
		}
	}
	return table{}
}

func (c cell) namesSecret() bool {
	const mostWords = 4
	isName := skip(c.text, 0, func(b byte) bool { return isKeyByte(b) || b == ' ' }) == len(c.text)
	return isName && strings.Count(c.text, " ") < mostWords && secrecyOf(c.text) != ordinary
}

// goesOnIn reports whether a line is a row of the table, or a rule between two.
func (t table) goesOnIn(line string) bool {
	return t.separator != "" && (len(cellsOf(line, t.separator)) > 1 || strings.Contains(line, "--") || strings.Contains(line, "──"))
}

func (t table) hasShapeOf(line string) bool {
	return t.separator != "" && len(cellsOf(line, t.separator)) == len(t.headings)
}

func (t table) redact(row string) string {
	cells := cellsOf(row, t.separator)
	isComplete := len(cells) == len(t.headings)
	if !isComplete && t.separator != gap {
		return row
	}
	var out strings.Builder
	copied := 0
	for column, c := range cells {
		// An aligned row leaves out its empty cells, so there the place tells the column.
		if !isComplete {
			column = slices.IndexFunc(t.headings, func(heading cell) bool { return heading.from == c.from })
		}
		if column >= 0 && t.isSecret(t.headings[column], c.text) {
			out.WriteString(row[copied:c.from] + Redacted)
			copied = c.from + len(c.text)
		}
	}
	return out.String() + row[copied:]
}

func (t table) isSecret(heading cell, value string) bool {
	if isRule := strings.Trim(value, ":-=") == ""; isRule || !heading.namesSecret() {
		return false
	}
	name, kind := heading.text, secrecyOf(heading.text)
	switch {
	case kind == doubtful:
		return IsSecret(name, value) && !isAbbreviatedName(value)
	case kind == passwordLike && t.isCertain:
		return IsSecret(name, value)
	}
	return assignment{name: name, joint: "|", value: value[:min(len(value), longestValue)]}.isSecret(kind)
}

// lineNumber is what a tool that reads a file puts before each line.
var lineNumber = regexp.MustCompile(`^ *\d+[\t→]`)

// cellsOf splits a line at the separators that are not within a quoted cell.
func cellsOf(line, separator string) []cell {
	const padding = " \t\r*\\\uFEFF" + quotes
	line = strings.TrimSuffix(line, `\r`)
	from := 0
	if margin := lineNumber.FindString(line); !strings.HasSuffix(margin, separator) {
		from = len(margin)
	}
	var cells []cell
	for from <= len(line) {
		to := cellEnd(line, from, separator)
		rest := strings.TrimLeft(line[from:to], padding)
		if text := strings.TrimRight(rest, padding); text != "" || separator != gap {
			cells = append(cells, cell{text, to - len(rest)})
		}
		from = to + len(separator)
	}
	return cells
}

func cellEnd(line string, at int, separator string) int {
	if strings.HasPrefix(line[at:], `"`) {
		at += 1 + strings.IndexByte(line[at+1:], '"')
	}
	rest, _, _ := strings.Cut(line[at:], separator)
	return at + len(rest)
}
