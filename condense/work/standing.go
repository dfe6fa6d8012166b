package work

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"condenser/condense/action"
	"condenser/condense/excerpt"
)

// A survivingHunk is what later edits have left of one hunk. Its texts are redacted.
type survivingHunk struct {
	change
	// added holds the lines that it wrote, and removed those that it took out.
	added, removed []string
	// around is the last declaration before its first new line, and isWhole says that all its lines stand.
	around  string
	isWhole bool
}

// survivingHunks returns what stands of a file's changes, the newest first. It stops at a change that may have replaced any line.
func (f *file) survivingHunks() []survivingHunk {
	const mostFragments = 100
	var all []survivingHunk
	// gone holds the lines that later hunks replaced, and fragments those of them that may have been only a part of a line.
	gone, fragments := map[string]bool{}, []string(nil)
	isGone := func(line string) bool {
		return gone[line] || slices.ContainsFunc(fragments, func(part string) bool { return strings.Contains(line, part) })
	}
	for _, c := range slices.Backward(f.changes) {
		if c.by.isFailedEdit() {
			continue
		}
		for _, hunk := range slices.Backward(c.Hunks) {
			r := diffLines(hunk)
			r.change, r.isWhole = c, !slices.ContainsFunc(r.added, isGone)
			// A new heading may turn the sense of all that is under it.
			if at := slices.IndexFunc(r.added, func(line string) bool { return f.isPage() && title(line) != "" && isGone(line) }); at >= 0 {
				r.added = r.added[:at]
			}
			r.added = slices.DeleteFunc(r.added, isGone)
			all = append(all, r)
			for i, line := range r.removed {
				gone[line] = true
				isAtEdge := i == 0 || i == len(r.removed)-1
				if isAtEdge && hasWords(line) && !strings.HasSuffix(hunk.Old, "\n") {
					fragments = append(fragments, line)
				}
			}
			if len(fragments) > mostFragments {
				return all
			}
		}
		if c.Kind == action.Write || c.Hunks == nil {
			break
		}
	}
	return all
}

func (f *file) isPage() bool { return strings.HasPrefix(path.Ext(f.path), ".md") }

// hasWords reports whether a text is more than brackets.
func hasWords(text string) bool { return strings.Trim(text, "{}()[];, \t¶") != "" }

func diffLines(hunk action.Hunk) survivingHunk {
	var r survivingHunk
	before, after := linesOf(hunk.Old), linesOf(hunk.New)
	count := map[string]int{}
	for _, line := range before {
		count[line]++
	}
	for _, line := range after {
		count[line]--
		if count[line] < 0 {
			r.added = append(r.added, line)
		} else if r.added == nil && declared(line) != "" {
			r.around = line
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

// title returns the heading that a line of Markdown is, if it is one.
func title(line string) string {
	if match := heading.FindStringSubmatch(line); match != nil {
		return "“" + excerpt.Clip(match[1], brief) + "”"
	}
	return ""
}

// namesIn returns the names that some changes added, and those that they changed.
func namesIn(survivingHunks []survivingHunk, nameOf func(line string) string) (added, changed []string) {
	isNoted := map[string]bool{"": true}
	note := func(names *[]string, name string) {
		if !isNoted[name] {
			*names, isNoted[name] = append(*names, name), true
		}
	}
	for _, r := range slices.Backward(survivingHunks) {
		wasThere := map[string]bool{}
		for _, line := range r.removed {
			wasThere[nameOf(line)] = true
		}
		hasName := false
		for _, line := range r.added {
			name := nameOf(line)
			hasName = hasName || name != ""
			if wasThere[name] {
				note(&changed, name)
			} else {
				note(&added, name)
			}
		}
		if len(r.added) > 0 && !hasName {
			note(&changed, nameOf(r.around))
		}
	}
	return added, changed
}
