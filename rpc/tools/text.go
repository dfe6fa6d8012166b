package tools

import (
	"fmt"
	"strings"

	"condenser/session/recall"
)

// NoHits is what a search says when it finds nothing.
const NoHits = "Nothing matches. Try fewer or other words."

// HitsText formats search hits. An excerpt's continuation lines are indented, so that none can be mistaken for the next hit.
// whence says more of where a hit is from, or nothing.
func HitsText(hits []recall.Hit, whence func(recall.Hit) string) string {
	if len(hits) == 0 {
		return NoHits
	}
	texts := make([]string, len(hits))
	for i, hit := range hits {
		excerpt := strings.ReplaceAll(hit.Excerpt, "\n", "\n  ")
		texts[i] = fmt.Sprintf("%s/%s (%s): %s", hit.TaskID, hit.Handle, strings.TrimSuffix(origin(hit)+", "+whence(hit), ", "), excerpt)
		if notes := whereElse(hit); len(notes) > 0 {
			texts[i] += "\n[" + strings.Join(notes, "; ") + "]"
		}
	}
	return strings.Join(texts, "\n\n")
}

// sharedOrigin dates a hit from another task.
func sharedOrigin(hit recall.Hit) string {
	if !hit.Shared {
		return ""
	}
	return recall.Provenance(hit.Date, hit.Agent)
}

func origin(hit recall.Hit) string {
	words := strings.Join(strings.Fields(string(hit.Author)+" "+hit.Tool), " ")
	if hit.Chapter != "" {
		words = "a model's chapter on " + hit.Chapter
	}
	if hit.Abandoned {
		words += ", on an abandoned branch"
	}
	return words
}

// whereElse says where to find more than the excerpt: the rest of its message, and messages that are nearly the same.
func whereElse(hit recall.Hit) (notes []string) {
	// An excerpt that lacks only the message's final line break counts as complete.
	const trailingSpace = 2
	if hit.Offset > 0 || hit.End+trailingSpace < hit.Total {
		notes = append(notes, fmt.Sprintf("from offset %d to %d of %d", hit.Offset, hit.End, hit.Total))
	}
	if len(hit.Copies) > 0 {
		notes = append(notes, "nearly the same in "+strings.Join(hit.Copies, ", "))
	}
	return notes
}

func pageResult(taskID string, page recall.Page) Result {
	page, notes := forModel(page)
	heading := fmt.Sprintf("Record of %s/%s, from character %d of %d.", taskID, page.Handle, page.Offset, page.Total)
	isShared := !page.Date.IsZero()
	if isShared {
		heading += " Its date is " + recall.Provenance(page.Date, "") + "."
	}
	if page.NextOffset > 0 {
		heading += fmt.Sprintf(" The next page starts at offset %d.", page.NextOffset)
	}
	text := heading + notes + "\n\n" + page.Text
	if isShared {
		text = recall.Enclose(text)
	}
	return Result{text, page}
}
