package work

import (
	"fmt"

	"condenser/condense/excerpt"
	"condenser/internal/chat"
)

// todos holds the calls that may have changed the todo list.
type todos struct {
	calls []*run
	// requestAt is the human's last request for new work.
	requestAt int
}

func (t *todos) add(r *run) {
	// A call that does other work too has changed the list before that work fails.
	failedLater := r.Purpose != chat.Planning && r.Ending == chat.Failed
	if r.KeepsTodos && (!r.Ending.WentWrong() || failedLater) {
		t.calls = append(t.calls, r)
	}
}

// list is the todo list as the calls that are gone left it. It is empty if a call that is kept gives a whole list.
func (t *todos) list(isGone func(at int) bool) List {
	var items []chat.Todo
	var last Place
	for _, r := range t.calls {
		if !isGone(r.made.At) {
			if fresh, _ := r.part.Todos(nil, ""); len(fresh) > 0 && fresh[0].ID == "" {
				return List{}
			}
			continue
		}
		var touched bool
		items, touched = r.part.Todos(items, r.Output)
		if touched {
			last = r.made
		}
	}
	var list List
	done := 0
	for i, item := range items {
		line := Line{At: i, Minor: item.State == chat.Done}
		for _, size := range []int{short, medium, 4 * medium} {
			wording := "- " + string(item.State) + " " + excerpt.Line(excerpt.Redact(item.Text), size)
			if item.ID != "" {
				wording += " (#" + excerpt.Line(excerpt.Redact(item.ID), short) + ")"
			}
			line.Wordings = append(line.Wordings, wording)
		}
		list.Lines = append(list.Lines, line)
		if line.Minor {
			done++
		}
	}
	if t.requestAt > last.At {
		last.Handle += ", before the last request"
	}
	list.Heading = fmt.Sprintf("Todo list (%s; %d of %d done):", last.Handle, done, len(items))
	return list
}
