//go:build unix

package main

import (
	"encoding/json"
	"fmt"
	"runtime"
	"slices"
	"strconv"
	"syscall"
	"time"

	"condenser/bench/quizfile"
	"condenser/internal/wire"
	"condenser/session"
	"condenser/session/recall"
	"condenser/session/report"
)

func answers(handle string, q quizfile.Question) bool {
	return slices.ContainsFunc(q.At, func(at int) bool { return handle == "m"+strconv.Itoa(at) })
}

type score struct {
	questions int
	// within counts the questions that are answered by the first so many hits.
	within map[int]int
	// folded counts the questions whose answers were all folded, and recalled those of them that got one back.
	folded, recalled, tokens int
}

func (b bench) quiz(path string) error {
	cases, err := quizfile.Read(path)
	if err != nil {
		return err
	}
	if slices.ContainsFunc(cases, func(c quizfile.Case) bool { return len(c.Messages) == 0 }) {
		return fmt.Errorf("%s has a case without messages: docs/quiz.md gives the format", path)
	}
	s := score{within: map[int]int{1: 0, 3: 0, 10: 0}}
	for at, c := range cases {
		if err := b.ask(fmt.Sprint("quiz-", at), c, &s); err != nil {
			return err
		}
	}
	fmt.Printf("search, %d questions: an answer is first for %d%%, among 3 hits for %d%%, among 10 for %d%%\n",
		s.questions, quizfile.Percent(s.within[1], s.questions), quizfile.Percent(s.within[3], s.questions), quizfile.Percent(s.within[10], s.questions))
	fmt.Printf("autoRecall, %d questions whose answers were all folded: it adds one for %d%%, and %d tokens on average\n",
		s.folded, quizfile.Percent(s.recalled, s.folded), s.tokens/max(s.folded, 1))
	return b.speed(cases)
}

func (b bench) ask(taskID string, c quizfile.Case, s *score) error {
	if err := b.open(taskID, wire.Anthropic); err != nil {
		return err
	}
	if _, err := b.tasks.Append(session.AppendParams{TaskID: taskID, Messages: c.Messages}); err != nil {
		return err
	}
	for _, q := range c.Questions {
		found, err := b.tasks.Search(b.ctx, recall.SearchParams{TaskID: taskID, Query: q.Question})
		if err != nil {
			return err
		}
		s.questions++
		rank := slices.IndexFunc(found.Hits, func(hit recall.Hit) bool { return answers(hit.Handle, q) })
		for most := range s.within {
			if rank >= 0 && rank < most {
				s.within[most]++
			}
		}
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
	outline, err := b.tasks.Outline(b.ctx, taskID, "")
	if err != nil || outline.Entries[length].Recalled == nil {
		return report.Recalled{}, err
	}
	return *outline.Entries[length].Recalled, nil
}

// speed asks every question of one task that holds the quiz's conversations over and over.
func (b bench) speed(cases []quizfile.Case) error {
	const taskID, tokens = "speed", 2_500_000
	if err := b.open(taskID, wire.Anthropic); err != nil {
		return err
	}
	status, err := b.tasks.Status(taskID)
	for at := 0; err == nil && status.Tokens < tokens; at++ {
		status, err = b.tasks.Append(session.AppendParams{TaskID: taskID, Messages: cases[at%len(cases)].Messages})
	}
	if err != nil {
		return err
	}
	before := heapBytes()
	var times []time.Duration
	for _, c := range cases {
		for _, q := range c.Questions {
			began := processorTime()
			if _, err := b.tasks.Search(b.ctx, recall.SearchParams{TaskID: taskID, Query: q.Question}); err != nil {
				return err
			}
			times = append(times, (processorTime() - began).Round(time.Millisecond))
		}
	}
	later := slices.Sorted(slices.Values(times[1:]))
	fmt.Printf("processor time at %s tokens: the first search %s, then a median of %s and at most %s; the index holds %d MB\n",
		report.Short(status.Tokens), times[0], later[len(later)/2], slices.Max(later), (heapBytes()-before)>>20)
	return nil
}

// processorTime doesn't depend on what else the machine does.
func processorTime() time.Duration {
	var usage syscall.Rusage
	_ = syscall.Getrusage(syscall.RUSAGE_SELF, &usage) // fails only for a bad argument
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
}

func heapBytes() int {
	var stats runtime.MemStats
	runtime.GC()
	runtime.ReadMemStats(&stats)
	return int(stats.HeapAlloc)
}
