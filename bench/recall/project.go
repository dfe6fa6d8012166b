//go:build unix

package main

import (
	"encoding/json"
	"fmt"
	"maps"
	"path/filepath"
	"slices"

	"condenser/bench/quizfile"
	"condenser/internal/agent/logs"
	"condenser/internal/wire"
	"condenser/session"
	"condenser/session/archive"
	"condenser/session/recall"
)

// otherTasks is how many a quiz's conversation is hidden among.
const otherTasks = 50

// stretch is some messages in a row from one log.
type stretch struct {
	format   wire.Format
	messages []json.RawMessage
}

func (b bench) store(taskID, project string, s stretch) error {
	_, err := b.tasks.Open(session.OpenParams{TaskID: taskID, Project: project, Format: s.format, Model: archive.Model{ID: "bench", ContextWindow: window}})
	if err == nil && s.messages != nil {
		_, err = b.tasks.Append(session.AppendParams{TaskID: taskID, Messages: s.messages})
	}
	return err
}

// cutUp divides logs into otherTasks stretches that don't overlap, and are as long as can be.
func cutUp(all []*logs.Log) (stretches []stretch) {
	for length := 1000; len(stretches) < otherTasks && length > 0; length-- {
		stretches = nil
		for _, log := range all {
			for messages := range slices.Chunk(log.Messages, length) {
				stretches = append(stretches, stretch{log.Format, messages})
			}
		}
	}
	return stretches[:min(len(stretches), otherTasks)]
}

// projectScore counts, for the questions, which get an answer by search and unasked, and what autoRecall adds where it should add nothing.
type projectScore struct {
	search          ranks
	recalled, wrong int
	unrelated       gains
}

// hidden asks each case's questions of a project that also has stretches of all the logs but the case's own.
func (b bench) hidden(cases []quizfile.Case, all map[string]*logs.Log) error {
	var score projectScore
	for at, c := range cases {
		var others []*logs.Log
		for _, path := range slices.Sorted(maps.Keys(all)) {
			if filepath.Base(path) != c.Log {
				others = append(others, all[path])
			}
		}
		if err := b.hide(fmt.Sprint("project-", at), c, cutUp(others), &score); err != nil {
			return err
		}
	}
	asked := len(score.search)
	fmt.Printf("search among %d other tasks, %s\n", otherTasks, score.search)
	fmt.Printf("autoRecall for a new task there: it adds an answer for %d%%, and only other passages for %d%%\n",
		quizfile.Percent(score.recalled, asked), quizfile.Percent(score.wrong, asked))
	fmt.Printf("autoRecall among the other tasks alone, for the conversations' own turns: %s\n", score.unrelated)
	return nil
}

// hide stores the case in the middle, so that it is neither the newest task nor the oldest.
func (b bench) hide(name string, c quizfile.Case, others []stretch, score *projectScore) error {
	project := filepath.Join(b.tasks.DataDir(), name)
	for at, other := range slices.Insert(slices.Clip(others), len(others)/2, stretch{wire.Anthropic, c.Messages}) {
		if err := b.store(fmt.Sprint(name, "-", at), project, other); err != nil {
			return err
		}
	}
	taskID := fmt.Sprint(name, "-", len(others)/2)
	for _, q := range c.Questions {
		found, err := b.tasks.Recall.Search(b.ctx, recall.SearchParams{Project: project, Query: q.Question})
		if err != nil {
			return err
		}
		score.search = append(score.search, slices.IndexFunc(found.Hits, func(hit recall.Hit) bool { return hit.TaskID == taskID && answers(hit.Handle, q) }))
	}
	return b.recallIn(project, taskID, c, score)
}

func (b bench) recallIn(project, taskID string, c quizfile.Case, score *projectScore) error {
	for _, q := range c.Questions {
		found, err := b.tasks.Indexer.ForFirstTurn(b.ctx, "new", q.Question, project)
		if err != nil {
			return err
		}
		if slices.ContainsFunc(found.Passages, func(p archive.Passage) bool { return p.Task == taskID && slices.Contains(q.At, p.Node) }) {
			score.recalled++
		} else if found.Text != "" {
			score.wrong++
		}
	}
	messages, err := wire.Anthropic.ParseAll(c.Messages)
	for _, message := range messages {
		if turn := message.Typed(); turn != "" && err == nil {
			var found archive.Addition
			found, err = b.tasks.Indexer.ForFirstTurn(b.ctx, taskID, turn, project)
			score.unrelated = append(score.unrelated, found.Tokens)
		}
	}
	return err
}
