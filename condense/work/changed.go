package work

import (
	"cmp"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"

	"condenser/condense/action"
	"condenser/condense/digest"
	"condenser/condense/excerpt"
	"condenser/internal/chat"
)

// changedFiles words each changed file once, the last one changed first. What was only scratch shares a line.
func (w writer) changedFiles() List {
	t := &w.tree
	list := List{Heading: "Files changed:"}
	if t.hasUntold {
		list.Heading = "Files changed (scripts, and commands that could not be followed, may have changed more):"
	}
	files := slices.Clone(t.changed)
	slices.Reverse(files)
	slices.SortStableFunc(files, func(a, b *file) int { return cmp.Compare(b.last.made.At, a.last.made.At) })
	hasWork := slices.ContainsFunc(files, func(f *file) bool { return !t.isScratch(f.path) })
	var scratch, dropped []*file
	for _, f := range files {
		mayBeProject := !hasWork && temporaryProject(f.path) != ""
		switch {
		case !w.shows(f.first) && !w.shows(f.last), f.first == f.last && f.last.isFailedEdit(), f.fate == moved && f.isSure:
		case t.isScratch(f.path) && !mayBeProject && f.from == "":
			if !f.isGone() {
				scratch = append(scratch, f)
			}
		case f.isNew && f.fate == chat.Deleted && f.isSure:
			dropped = append(dropped, f)
		default:
			if f.line == nil {
				f.line = new(w.file(f))
			}
			list.Lines = append(list.Lines, *f.line)
		}
	}
	if dropped != nil {
		list.Lines = append(list.Lines, w.group("Written, and deleted again", dropped, false))
	}
	if scratch != nil {
		list.Lines = append(list.Lines, w.group("Scratch, in a temporary folder", scratch, hasWork))
	}
	if list.Lines == nil && t.hasUntold {
		list.Lines = []Line{{Wordings: []string{"- None that can be named."}}}
	}
	return list
}

func (l *Log) path(file string) string { return l.quote(excerpt.Redact(file), medium) }

func (w writer) group(label string, files []*file, isMinor bool) Line {
	line := Line{At: files[0].last.made.At, Minor: isMinor}
	for _, most := range []int{3, 3, 12} {
		var names []string
		for _, f := range files[:min(most, len(files))] {
			names = append(names, w.path(f.path))
		}
		if len(files) > most {
			names = append(names, fmt.Sprint("and ", len(files)-most, " more"))
		}
		line.Wordings = append(line.Wordings, "- "+label+": "+strings.Join(names, ", "))
	}
	return line
}

// file words a file by its path, then with the names that were added or changed there, then with its small edits.
func (w writer) file(f *file) Line {
	var notes []string
	if f.from != "" && f.from != f.path {
		notes = append(notes, "moved from "+w.path(f.from))
	}
	if f.fate != "" {
		notes = append(notes, f.fate)
	}
	if !f.isSure {
		notes = append(notes, "unconfirmed")
	}
	start := "- " + w.path(f.path)
	bare, located := start, start+" ("+strings.Join(append([]string{f.last.made.Handle}, notes...), ", ")+")"
	if notes != nil {
		bare += " (" + strings.Join(notes, ", ") + ")"
	}
	if !f.isSure && f.doubt != "" {
		located += ": " + w.quote(f.doubt, short)
	}
	survivingHunks := slices.DeleteFunc(f.survivingHunks(), func(r survivingHunk) bool { return !r.isSure })
	isCleanup := f.fate == chat.Deleted && f.first == f.last && !f.wasRead && path.Ext(f.path) == ""
	details := w.details(f, survivingHunks)
	return Line{At: f.last.made.At, Minor: isCleanup, Wordings: []string{bare, located + details(6, 1), located + details(20, 3)}}
}

// details says what was done to a file, in so many names of each kind and so many small edits. The names count as one edit.
func (w writer) details(f *file, survivingHunks []survivingHunk) func(mostNames, mostEdits int) string {
	const bytesPerEdit = 160
	nameOf, verb := declared, "added "
	if f.isPage() {
		nameOf = title
	}
	if len(survivingHunks) > 0 && survivingHunks[len(survivingHunks)-1].Kind == action.Write {
		verb = "written with "
	}
	added, changed := namesIn(survivingHunks, nameOf)
	return func(mostNames, mostEdits int) string {
		parts := slices.Concat(listed(verb, added, mostNames), listed("changed ", changed, mostNames))
		hasNames, mostParts := len(parts) > 0, max(len(parts)-1, 0)+mostEdits
		for _, r := range survivingHunks {
			if len(parts) == mostParts {
				break
			}
			if edit := w.smallEdit(r, bytesPerEdit*mostEdits); edit != "" && !slices.Contains(parts, edit) {
				parts = append(parts, edit)
			}
		}
		switch {
		case len(parts) == 0:
			return ""
		case !hasNames && len(parts) < max(len(survivingHunks), len(f.changes)):
			return ": among other edits, " + strings.Join(parts, "; ")
		}
		return ": " + strings.Join(parts, "; ")
	}
}

// listed words the first names after a verb, if there are any.
func listed(verb string, names []string, most int) []string {
	if names == nil {
		return nil
	}
	if len(names) > most {
		names = append(names[:most:most], "…")
	}
	return []string{verb + excerpt.Escape(strings.Join(names, ", "))}
}

var secretName = regexp.MustCompile(`(?i)pass|secret|token|key`)

// smallEdit words a hunk that can be quoted whole.
func (w writer) smallEdit(r survivingHunk, longest int) string {
	before, after := strings.Join(r.removed, " ¶ "), strings.Join(r.added, " ¶ ")
	both := before + after
	switch {
	case !r.isWhole, max(len(before), len(after)) > longest, strings.Contains(both, "```"), !hasWords(both):
		return ""
	case before != "" && !strings.ContainsAny(both, " =:(/"):
		return "" // a lone word may be a password
	case secretName.MatchString(both) && slices.ContainsFunc(strings.Fields(before+" "+after), isLoneValue):
		return ""
	case before == "":
		return "wrote `" + w.quote(after, longest) + "`"
	case after == "":
		return "removed `" + w.quote(before, longest) + "`"
	}
	return "`" + w.quote(before, longest) + "` → `" + w.quote(after, longest) + "`"
}

// writtenLines returns the lines of each edit that still stand.
func (l *Log) writtenLines() (all []*digest.Passage) {
	for _, f := range l.tree.changed {
		var last *run
		for _, r := range slices.Backward(f.survivingHunks()) {
			switch text := strings.Join(r.added, "\n"); {
			case text == "":
			case r.by == last:
				all[len(all)-1].Text += "\n" + text
			default:
				lead := r.by.made.Handle + " edit of " + l.path(path.Base(f.path))
				if !r.isSure {
					lead += ", unconfirmed"
				}
				all, last = append(all, &digest.Passage{Source: digest.Written, At: r.by.made.At, Lead: lead, Text: text}), r.by
			}
		}
	}
	return all
}
