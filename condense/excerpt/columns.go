package excerpt

import (
	"cmp"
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
	var current *table
	for at, line := range lines {
		if current != nil {
			switch cells := cellsOf(line, current.separator); {
			case len(cells) == len(current.headings):
				lines[at] = current.redact(line, cells)
				continue // a whole row heads no other table
			case len(cells) > 1 || isRule(line):
				lines[at] = current.redact(line, cells)
			default:
				current = nil
			}
		}
		current = cmp.Or(tableHeadedBy(lines, at), current)
	}
	return lines
}

func isRule(line string) bool {
	return strings.Contains(line, "--") || strings.Contains(line, "──")
}

// A table has at least one column of secrets.
type table struct {
	separator string
	headings  []heading
	// isCertain says that it can't be code, or a list of names and their values.
	isCertain bool
}

// A cell is without its padding and quotes, and starts at from in its line.
type cell struct {
	text string
	from int
}

type heading struct {
	cell
	kind secrecy
}

// tableHeadedBy is nil if the line heads no column of secrets.
func tableHeadedBy(lines []string, at int) *table {
	const longestHeading = 2 << 10
	line := lines[at]
	if isCode := strings.Contains(line, "="); isCode || len(line) > longestHeading || !mayNameSecret(line) {
		return nil
	}
	for _, separator := range cellSeparators {
		if !strings.Contains(line, separator) {
			continue
		}
		if headings := secretHeadings(cellsOf(line, separator)); headings != nil {
			isFirstRow := at == 0 || len(cellsOf(lines[at-1], separator)) != len(headings)
			return &table{separator, headings, isFirstRow && separator != gap && !strings.Contains(line, ", ")}
		}
	}
	return nil
}

// secretHeadings is nil unless several cells are filled, and one of them names a secret.
func secretHeadings(cells []cell) []heading {
	headings, filled, namesSecret := make([]heading, len(cells)), 0, false
	for column, c := range cells {
		headings[column] = heading{c, secrecyOfHeading(c.text)}
		namesSecret = namesSecret || headings[column].kind != ordinary
		if c.text != "" {
			filled++
		}
	}
	if filled < 2 || !namesSecret {
		return nil
	}
	return headings
}

func secrecyOfHeading(text string) secrecy {
	const mostWords = 4
	isName := skip(text, 0, func(b byte) bool { return isKeyByte(b) || b == ' ' }) == len(text)
	if !isName || strings.Count(text, " ") >= mostWords {
		return ordinary
	}
	return secrecyOf(text)
}

func (t *table) redact(row string, cells []cell) string {
	isComplete := len(cells) == len(t.headings)
	if !isComplete && t.separator != gap {
		return row
	}
	var out strings.Builder
	copied := 0
	for column, c := range cells {
		// An aligned row leaves out its empty cells, so there the place tells the column.
		if !isComplete {
			column = slices.IndexFunc(t.headings, func(h heading) bool { return h.from == c.from })
		}
		if column >= 0 && t.isSecret(t.headings[column], c.text) {
			out.WriteString(row[copied:c.from] + Redacted)
			copied = c.from + len(c.text)
		}
	}
	return out.String() + row[copied:]
}

func (t *table) isSecret(under heading, value string) bool {
	switch isPartOfRule := strings.Trim(value, ":-=") == ""; {
	case under.kind == ordinary, isPartOfRule:
		return false
	case under.kind == doubtful:
		return IsSecret(under.text, value) && !isAbbreviatedName(value)
	case under.kind == passwordLike && t.isCertain:
		return IsSecret(under.text, value)
	}
	return assignment{name: under.text, joint: "|", value: value[:min(len(value), longestValue)]}.isSecret(under.kind)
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
