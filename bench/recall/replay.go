//go:build unix

package main

import (
	"fmt"
	"slices"

	"condenser/bench/quizfile"
	"condenser/internal/agent/logs"
	"condenser/internal/chat"
	"condenser/session"
)

// replay reports what the logs' own turns get, counting those that come after a condensation.
func (b bench) replay(paths []string) error {
	var added []int
	for _, path := range paths {
		some, err := b.replayLog(path)
		if err != nil {
			return fmt.Errorf("%s: %w", path, err)
		}
		added = append(added, some...)
	}
	if len(added) == 0 {
		return nil
	}
	total, gained := 0, 0
	for _, tokens := range added {
		total += tokens
		gained += min(tokens, 1)
	}
	fmt.Printf("autoRecall, %d turns of the human after a condensation: %d%% get passages; a turn gains %d tokens on average, and at most %d\n",
		len(added), quizfile.Percent(gained, len(added)), total/len(added), slices.Max(added))
	return nil
}

func (b bench) replayLog(path string) (added []int, err error) {
	log, err := logs.ReadFile(path)
	if err != nil {
		return nil, err
	}
	messages, err := log.Format.ParseAll(log.Messages)
	if err != nil {
		return nil, err
	}
	if err := b.open(path, log.Format); err != nil {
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
	outline, err := b.tasks.Outline(b.ctx, path, "")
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
