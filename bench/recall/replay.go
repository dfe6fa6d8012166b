//go:build unix

package main

import (
	"fmt"

	"condenser/bench/quizfile"
	"condenser/internal/agent/logs"
	"condenser/internal/chat"
	"condenser/session"
)

// gains has the tokens that each of some turns gains.
type gains []int

func (g gains) String() string {
	total, gained, most := 0, 0, 0
	for _, tokens := range g {
		total, gained, most = total+tokens, gained+min(tokens, 1), max(most, tokens)
	}
	return fmt.Sprintf("%d%% of %d get passages; a turn gains %d tokens on average, and at most %d", quizfile.Percent(gained, len(g)), len(g), total/max(len(g), 1), most)
}

// replay reports what the logs' own turns get, counting those that come after a condensation.
func (b bench) replay(all map[string]*logs.Log) error {
	var added gains
	for path, log := range all {
		some, err := b.replayLog(path, log)
		if err != nil {
			return fmt.Errorf("%s: %w", path, err)
		}
		added = append(added, some...)
	}
	fmt.Printf("autoRecall, for the human's turns after a condensation: %s\n", added)
	return nil
}

func (b bench) replayLog(path string, log *logs.Log) (added gains, err error) {
	messages, err := log.Format.ParseAll(log.Messages)
	if err != nil {
		return nil, err
	}
	if err := b.store(path, "", stretch{format: log.Format}); err != nil {
		return nil, err
	}
	start := 0
	for end := 1; end <= len(messages); end++ {
		isRequest := messages[end-1].Role != chat.Assistant && (end == len(messages) || messages[end].Role == chat.Assistant)
		if !isRequest {
			continue
		}
		if _, err := b.tasks.Append(session.AppendParams{TaskID: path, Messages: log.Messages[start:end]}); err != nil {
			return nil, err
		}
		if _, err := b.tasks.Prepare(b.ctx, session.PrepareParams{TaskID: path}); err != nil {
			return nil, err
		}
		start = end
	}
	task, err := b.tasks.View(b.ctx, path)
	if err != nil {
		return nil, err
	}
	outline, err := task.Outline(b.ctx, "")
	if err != nil || len(outline.Condensations) == 0 {
		return nil, err
	}
	for _, entry := range outline.Entries[outline.Condensations[0].Length-1:] {
		if entry.Recalled != nil {
			added = append(added, entry.Recalled.Tokens)
		} else if entry.Author == chat.Human {
			added = append(added, 0)
		}
	}
	return added, nil
}
