package bill

import (
	"bytes"
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"condenser/internal/agent/logs"
	"condenser/internal/chat"
	"condenser/internal/sample"
	"condenser/internal/wire"
)

const (
	sampleTokens = 300_000
	// A reply with no time of its own follows the last by usualGap, or by humanGap if the human spoke in between.
	usualGap = 10 * time.Second
	humanGap = 6 * time.Minute
	// A first usage that implies more than mostFixed includes a history that the log lacks, so usualFixed stands in.
	mostFixed, usualFixed = 60_000, 20_000
)

// task is a log, ready for each policy.
type task struct {
	log *logs.Log
	// system stands for the system prompt and tools, and fixed is its size.
	system   string
	fixed    int
	history  []*chat.Message
	requests []request
	// cachesAnHour says that the agent used the 1-hour cache.
	cachesAnHour bool
}

// request is a point at which the agent called its model.
type request struct {
	// length is the history's, and pause the time since the request before.
	length int
	pause  time.Duration
}

// readTasks reads the logs under a folder that have timestamps. With no folder it makes up a task from the checkout.
func readTasks(corpus, pattern, checkout string) ([]*task, error) {
	if corpus == "" {
		body, err := sample.Task(os.DirFS(checkout), sampleTokens)
		if err != nil {
			return nil, err
		}
		only, err := newTask(body)
		return []*task{only}, err
	}
	paths, err := filepath.Glob(filepath.Join(corpus, pattern))
	if err != nil {
		return nil, err
	}
	var tasks []*task
	for _, path := range paths {
		data, err := os.ReadFile(path)
		if err != nil {
			return nil, err
		}
		next, err := newTask(data)
		if err != nil {
			return nil, err
		}
		tasks = append(tasks, next)
	}
	return tasks, nil
}

func newTask(data []byte) (*task, error) {
	original, err := logs.Read(data)
	if err != nil {
		return nil, err
	}
	t := &task{log: original.ForProvider(), fixed: fixedSize(original)}
	if t.fixed > mostFixed {
		t.fixed = usualFixed
	}
	for _, usage := range original.Usage {
		t.cachesAnHour = t.cachesAnHour || wire.BilledUsage(usage).HourWrite > 0
	}
	t.system = strings.Repeat(" rule", t.fixed)
	if t.history, err = t.log.Format.ParseAll(t.log.Messages); err != nil {
		return nil, err
	}
	times := timesIn(data)
	var last time.Time
	for at, message := range t.history {
		if at == 0 || message.Role != chat.Assistant || t.history[at-1].Role == chat.Assistant {
			continue
		}
		pause := usualGap
		if len(times) == 0 && t.history[at-1].Author() == chat.Human {
			pause = humanGap
		}
		if now, found := times.of(t.history[at:], last); found {
			if !last.IsZero() {
				pause = now.Sub(last)
			}
			last = now
		}
		t.requests = append(t.requests, request{at, pause})
	}
	return t, nil
}

// fixedSize is what the first reported usage has beyond the messages, as few logs hold the system prompt and tools.
func fixedSize(log *logs.Log) int {
	sent := 0
	for at, raw := range log.Messages {
		if usage, ok := wire.ParseUsage(log.Usage[at]); ok {
			return max(usage.Input-sent, 0)
		}
		if message, err := log.Format.Parse(raw); err == nil {
			sent += message.Tokens()
		}
	}
	return log.Format.UserText(wire.Flatten(string(log.System)) + wire.Flatten(string(log.Tools))).Tokens()
}

// times lists when each id and text appears in a log's records.
type times map[string][]time.Time

func timesIn(data []byte) times {
	found := times{}
	for line := range bytes.Lines(data) {
		record := gjson.ParseBytes(line)
		when, err := time.Parse(time.RFC3339, record.Get("timestamp").Str)
		if err != nil {
			continue
		}
		for _, path := range []string{"message.content.#.id", "message.content.#.text", "payload.call_id", "payload.content.#.text"} {
			for _, key := range record.Get(path).Array() {
				found[key.Str] = append(found[key.Str], when)
			}
		}
	}
	return found
}

// of is when the reply that opens the messages was logged, at the earliest after a given time.
func (known times) of(messages []*chat.Message, after time.Time) (time.Time, bool) {
	for _, message := range messages {
		if message.Role != chat.Assistant {
			break
		}
		for _, part := range message.Parts {
			seen := known[cmp.Or(part.ID, part.Text)]
			if at := slices.IndexFunc(seen, func(when time.Time) bool { return !when.Before(after) }); at >= 0 {
				return seen[at], true
			}
		}
	}
	return time.Time{}, false
}
