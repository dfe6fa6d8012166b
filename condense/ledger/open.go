package ledger

import (
	"slices"
	"strings"

	"condenser/condense/excerpt"
	"condenser/condense/prose"
	"condenser/condense/work"
	"condenser/internal/tokens"
)

// LeftOpen tells, for another task, where this one stopped. It gives lines within a number of tokens, each with a handle.
// The lines that come first get their share first, and pass on what they don't need.
func (r *Record) LeftOpen(room int, withFirstRequest bool) (lines []string) {
	const leastLine, mostTodos = 18, 3
	var offered []func(size int) string
	offer := func(label string, e extract, shorten func(string, int) string) {
		offered = append(offered, func(size int) string {
			return label + " (" + e.Handle + "): " + excerpt.Escape(shorten(strings.Join(strings.Fields(e.text), " "), size))
		})
	}
	if last := r.lastTurn(); last != nil && r.unanswered {
		offer("Left unanswered", last.extract, excerpt.Clip)
	} else if last != nil && (r.lastRequest > 0 || withFirstRequest) {
		offer("Last request", r.turns[r.lastRequest].extract, excerpt.Clip)
	}
	lists := r.work.Lists(func(int) bool { return true })
	todos := slices.DeleteFunc(lists[work.Todo].Lines, func(line work.Line) bool { return line.Minor })
	if len(todos) > 0 {
		var items []string
		for _, todo := range todos[:min(len(todos), mostTodos)] {
			items = append(items, strings.TrimPrefix(todo.Wordings[0], "- "))
		}
		offered = append(offered, func(size int) string {
			return lists[work.Todo].Heading + " " + excerpt.Clip(strings.Join(items, "; "), size)
		})
	}
	if at := slices.IndexFunc(lists[work.Check].Lines, func(line work.Line) bool { return line.Failed }); at >= 0 {
		offered = append(offered, func(int) string {
			return "Failed: " + strings.TrimPrefix(lists[work.Check].Lines[at].Wordings[0], "- ")
		})
	}
	if said := r.lastWords; said != nil && r.working {
		offer("Stopped in mid-work, after the agent said", said.extract, excerpt.Clip)
	} else if said != nil {
		if question := closingQuestion(said.text); question != "" && question != said.text {
			offer("The agent had asked", extract{said.Place, question}, excerpt.Clip)
		}
		offer("The agent ended with", said.extract, prose.Ends)
	}
	for i, word := range offered {
		line := strings.Join(strings.Fields(word(max(room/(len(offered)-i)-tokens.Count(word(1)), leastLine))), " ")
		if room >= leastLine {
			line = excerpt.Clip(line, room)
			lines, room = append(lines, line), room-tokens.Count(line)
		}
	}
	return lines
}
