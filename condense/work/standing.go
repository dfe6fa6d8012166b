package work

import (
	"regexp"
	"slices"
	"strings"

	"condenser/condense/action"
	"condenser/condense/excerpt"
)

// A remnant is what still stands of one hunk. Its texts are redacted.
type remnant struct {
	change
	// added holds the lines that it wrote, and removed those that it took out.
	added, removed []string
	// around is the last declaration before its first new line, and isWhole says that all its lines stand.
	around  string
	isWhole bool
}

// remnants returns what stands of a file's changes, the newest first. It stops at a change that may have replaced any line.
func (f *file) remnants() []remnant {
	const mostFragments = 100
	var all []remnant
	gone := map[string]bool{}
	// fragments are replaced texts that may have been only a part of a line.
	var fragments []string
	for _, c := range slices.Backward(f.changes) {
		for _, hunk := range slices.Backward(c.Hunks) {
			r := remnantOf(hunk)
			count := len(r.added)
			isHeadingGone := false
			r.added = slices.DeleteFunc(r.added, func(line string) bool {
				isGone := gone[line] || slices.ContainsFunc(fragments, func(part string) bool { return strings.Contains(line, part) })
				if f.isPage() && heading.MatchString(line) {
					isHeadingGone = isGone // which may turn the sense of all that is under it
				}
				return isGone || isHeadingGone
			})
			r.change, r.isWhole = c, count == len(r.added)
			all = append(all, r)
			for i, line := range r.removed {
				if gone[line] = true; (i == 0 || i == len(r.removed)-1) && !strings.HasSuffix(hunk.Old, "\n") && strings.ContainsFunc(line, isWordy) {
					fragments = append(fragments, line)
				}
			}
		}
		if c.Kind == action.Write || c.Hunks == nil || len(fragments) > mostFragments {
			break
		}
	}
	return all
}

func (f *file) isPage() bool {
	return strings.HasSuffix(f.path, ".md") || strings.HasSuffix(f.path, ".mdx")
}

func isWordy(c rune) bool { return !strings.ContainsRune("{}()[];, \t", c) }

func remnantOf(hunk action.Hunk) remnant {
	var r remnant
	before, after := linesOf(hunk.Old), linesOf(hunk.New)
	count := map[string]int{}
	for _, line := range before {
		count[line]++
	}
	for _, line := range after {
		if count[line]--; count[line] < 0 {
			r.added = append(r.added, line)
		} else if r.added == nil && declared(line) != "" {
			r.around = declared(line)
		}
	}
	r.removed = slices.DeleteFunc(before, func(line string) bool { return count[line] <= 0 })
	return r
}

// isLoneValue reports whether a line may be a secret whose name stands outside the edit.
func isLoneValue(line string) bool {
	return !strings.ContainsAny(line, " (") && excerpt.IsSecret("token", strings.Trim(line, `"',;`))
}

func linesOf(text string) []string {
	var lines []string
	for line := range strings.Lines(excerpt.Redact(text)) {
		if line = strings.TrimSpace(line); line != "" && !isLoneValue(line) {
			lines = append(lines, line)
		}
	}
	return lines
}

var (
	declaration = regexp.MustCompile(`^(?:(?:export|default|pub(?:\(\w+\))?|public|private|protected|internal|static|abstract|sealed|final|async|data) )*` +
		`(?:func(?: \([^)]*\))?|function\*?|def|fn|fun|class|type|struct|interface|enum|trait) +([A-Za-z_]\w*)(?:$| *[(<\[{:=;]| (?:struct|interface|extends|implements|func|[a-z]\w*$))|^export const (\w+)`)
	heading = regexp.MustCompile(`^#{1,3} +(\S.*)`)
)

// declared returns the function or type that a line declares, if it does.
func declared(line string) string {
	const reach = 200
	if match := declaration.FindStringSubmatch(line[:min(len(line), reach)]); match != nil {
		return match[1] + match[2]
	}
	return ""
}

// namesIn returns the declarations that some changes added and those that they changed, or a page's headings.
func namesIn(remnants []remnant, isPage bool) (added, changed []string) {
	const most = 40
	nameOf := declared
	if isPage {
		nameOf = func(line string) string {
			if match := heading.FindStringSubmatch(line); match != nil {
				return "“" + excerpt.Clip(match[1], brief) + "”"
			}
			return ""
		}
	}
	note := func(names *[]string, name string) {
		if name != "" && len(*names) < most && !slices.Contains(added, name) && !slices.Contains(changed, name) {
			*names = append(*names, name)
		}
	}
	for _, r := range slices.Backward(remnants) {
		wasThere := map[string]bool{}
		for _, line := range r.removed {
			wasThere[nameOf(line)] = true
		}
		if len(r.added) > 0 && !isPage && !slices.ContainsFunc(r.added, func(line string) bool { return declared(line) != "" }) {
			note(&changed, r.around)
		}
		for _, line := range r.added {
			if name := nameOf(line); wasThere[name] {
				note(&changed, name)
			} else {
				note(&added, name)
			}
		}
	}
	return added, changed
}
