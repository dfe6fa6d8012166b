//go:build unix

package main

import (
	"encoding/json"
	"fmt"
	"slices"
	"strconv"

	"condenser/bench/quizfile"
	"condenser/internal/wire"
	"condenser/session"
	"condenser/session/recall"
	"condenser/session/report"
)

func answers(handle string, q quizfile.Question) bool {
	return slices.ContainsFunc(q.At, func(at int) bool { return handle == "m"+strconv.Itoa(at) })
}

// ranks has the place of each question's first answer among the hits, from 0, or -1.
type ranks []int

func (r ranks) String() string {
	within := func(most int) int {
		return quizfile.Percent(len(slices.DeleteFunc(slices.Clone(r), func(rank int) bool { return rank < 0 || rank >= most })), len(r))
	}
	return fmt.Sprintf("%d questions: an answer is first for %d%%, among 3 hits for %d%%, among 10 for %d%%", len(r), within(1), within(3), within(10))
}

type score struct {
	search ranks
	// folded counts the questions whose answers were all folded, and recalled those of them that got one back.
	folded, recalled, tokens int
}

func (b bench) quiz(cases []quizfile.Case) error {
	var s score
	for at, c := range cases {
		if err := b.ask(fmt.Sprint("quiz-", at), c, &s); err != nil {
			return err
		}
	}
	fmt.Printf("search, %s\n", s.search)
	fmt.Printf("autoRecall, %d questions whose answers were all folded: it adds one for %d%%, and %d tokens on average\n",
		s.folded, quizfile.Percent(s.recalled, s.folded), s.tokens/max(s.folded, 1))
	return nil
}

func (b bench) ask(taskID string, c quizfile.Case, s *score) error {
	if err := b.store(taskID, "", stretch{wire.Anthropic, c.Messages}); err != nil {
		return err
	}
	for _, q := range c.Questions {
		found, err := b.tasks.Recall.Search(b.ctx, recall.SearchParams{TaskID: taskID, Query: q.Question})
		if err != nil {
			return err
		}
		s.search = append(s.search, slices.IndexFunc(found.Hits, func(hit recall.Hit) bool { return answers(hit.Handle, q) }))
	}

	made, err := b.tasks.Condense(b.ctx, session.CondenseParams{TaskID: taskID})
	if err != nil {
		return err
	}
	for _, q := range c.Questions {
		if slices.Max(q.At) > made.Cut {
			continue
		}
		recalled, err := b.recalledFor(taskID, q.Question, len(c.Messages))
		if err != nil {
			return err
		}
		s.folded++
		s.tokens += recalled.Tokens
		if slices.ContainsFunc(recalled.Passages, func(passage report.RecalledPassage) bool { return answers(passage.Handle, q) }) {
			s.recalled++
		}
	}
	return nil
}

// recalledFor asks one question after the first `length` messages.
func (b bench) recalledFor(taskID, question string, length int) (report.Recalled, error) {
	if _, err := b.tasks.Rewind(session.RewindParams{TaskID: taskID, Length: &length}); err != nil {
		return report.Recalled{}, err
	}
	turn := []json.RawMessage{wire.Anthropic.UserText(question).Raw}
	if _, err := b.tasks.Append(session.AppendParams{TaskID: taskID, Messages: turn}); err != nil {
		return report.Recalled{}, err
	}
	if _, err := b.tasks.Prepare(b.ctx, session.PrepareParams{TaskID: taskID}); err != nil {
		return report.Recalled{}, err
	}
	task, err := b.tasks.View(b.ctx, taskID)
	if err != nil {
		return report.Recalled{}, err
	}
	outline, err := task.Outline(b.ctx, "")
	if err != nil || outline.Entries[length].Recalled == nil {
		return report.Recalled{}, err
	}
	return *outline.Entries[length].Recalled, nil
}
