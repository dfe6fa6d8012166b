package session

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"condenser/experiments"
	"condenser/internal/agent/logs"
	"condenser/internal/chat"
	"condenser/internal/llm"
	"condenser/internal/llm/llmtest"
	"condenser/internal/sample"
	"condenser/internal/tokens"
	"condenser/session/archive"
	"condenser/session/summary"
)

const (
	// The model writes 2,000 tokens in 45 s.
	tokenTime = 45 * time.Second / 2000
	// unrecordedPace is a turn's time in a log without timestamps.
	unrecordedPace = 4 * time.Second
	// briefLock is what a request may lose to the indexer's reads of its file.
	briefLock = 10 * time.Millisecond
)

// slowModel writes as much as is asked for, and counts the chapters.
type slowModel struct{ chapters atomic.Int64 }

func (m *slowModel) Generate(ctx context.Context, request llm.Request) (llm.Reply, error) {
	piece, words := llmtest.SummaryAsked(request.Prompt)
	text := llmtest.Filler(words)
	select {
	case <-time.After(time.Duration(tokens.Count(text)) * tokenTime):
		if piece == llmtest.Chapter {
			m.chapters.Add(1)
		}
		return llm.Reply{Text: text}, nil
	case <-ctx.Done():
		return llm.Reply{}, ctx.Err()
	}
}

var timestamp = regexp.MustCompile(`"(?:timestamp|ts)": ?(?:"([^"]+)"|(\d{13}))`)

// logClock finds when each reply was written, by looking for it in the log's text.
type logClock struct {
	text []byte
	at   int
	last time.Time
}

// gapBefore is the time since the reply before.
func (c *logClock) gapBefore(reply *chat.Message) time.Duration {
	for _, block := range reply.Blocks {
		words := block.ID
		if words == "" {
			words = regexp.MustCompile(`[\w ]{20,}`).FindString(block.Text)
		}
		found := bytes.Index(c.text[c.at:], []byte(words))
		if words == "" || found < 0 {
			continue
		}
		c.at += found
		lineStart := bytes.LastIndexByte(c.text[:c.at], '\n') + 1
		if c.text[lineStart] != '{' {
			lineStart = c.at
		}
		stamp := timestamp.FindSubmatch(c.text[lineStart:])
		if stamp == nil {
			break
		}
		now, _ := time.Parse(time.RFC3339, string(stamp[1]))
		if milliseconds, err := strconv.ParseInt(string(stamp[2]), 10, 64); err == nil {
			now = time.UnixMilli(milliseconds)
		}
		gap := min(max(now.Sub(c.last), 0), time.Hour)
		c.last = now
		return gap
	}
	return unrecordedPace
}

// The sample always runs. With CONDENSER_CORPUS, so does each log in its folders, and -v prints the figures.
func TestAtALogsOwnPaceNoRequestWaitsLongAndNoSummaryIsWasted(t *testing.T) {
	text, err := sample.Task(os.DirFS(".."), 100_000)
	if err != nil {
		t.Fatal(err)
	}
	t.Run("sample", func(t *testing.T) { replayAtPace(t, text, 32_000) })
	corpus := os.Getenv("CONDENSER_CORPUS")
	if corpus == "" {
		return
	}
	paths, _ := filepath.Glob(filepath.Join(corpus, "*", "*.[jt][sr]*"))
	for _, path := range paths {
		text, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		for _, window := range []int{32_000, 64_000, 200_000} {
			t.Run(fmt.Sprint(filepath.Base(path), "/", window), func(t *testing.T) {
				t.Parallel()
				replayAtPace(t, text, window)
			})
		}
	}
}

func replayAtPace(t *testing.T, text []byte, window int) {
	log, err := logs.Read(text)
	if err != nil {
		t.Fatal(err)
	}
	messages, err := log.Format.ParseAll(log.Messages)
	if err != nil {
		t.Fatal(err)
	}
	synctest.Test(t, func(t *testing.T) {
		settings, model := experiments.Default(), &slowModel{}
		settings.AutoCondenseContext = true
		m := New(Options{DataDir: t.TempDir(), Settings: settings})
		defer m.Close()
		m.SetAccess(summary.Access{Host: func(string) llm.Client { return model }, HostModel: &archive.Model{ID: "slow", ContextWindow: 1_000_000}})
		if _, err := m.Open(OpenParams{TaskID: "a", Format: log.Format, Model: archive.Model{ID: "m", ContextWindow: window}, System: log.System, Tools: log.Tools}); err != nil {
			t.Fatal(err)
		}

		clock := &logClock{text: text}
		var stored, condensations, waits, used, late int
		for at, message := range messages {
			if at == 0 || message.Role != chat.Assistant || messages[at-1].Role == chat.Assistant {
				continue
			}
			time.Sleep(clock.gapBefore(message))
			before, err := m.Append(AppendParams{TaskID: "a", Messages: log.Messages[stored:at]})
			if err != nil {
				t.Fatal(err)
			}
			stored = at
			began := time.Now()
			sent, err := m.Prepare(t.Context(), PrepareParams{TaskID: "a"})
			if err != nil {
				t.Fatal(err)
			}
			waited := time.Since(began).Truncate(briefLock)
			if waited > 3*time.Second || (waited > 0 && before.Tokens <= before.Limit) {
				t.Errorf("message %d waited %s, with %d tokens of %d", at, waited, before.Tokens, before.Limit)
			}
			if waited > 0 {
				waits++
			}
			made := sent.Condensation
			if made == nil {
				continue
			}
			if made.Late {
				late++
			} else {
				condensations++
			}
			if made.Method == archive.MethodModel {
				used++
				if !strings.Contains(fmt.Sprintf("%s", sent.Messages), "uneventfully") {
					t.Errorf("the context for message %d lacks the summary", at)
				}
			}
		}

		synctest.Wait()
		s, err := m.Folder.Task("a").Read()
		if err != nil {
			t.Fatal(err)
		}
		if paid, kept := int(model.chapters.Load()), len(s.Narration(archive.Narrative{}).Unmerged); paid != kept {
			t.Errorf("%d chapters were paid for, and %d are in use", paid, kept)
		}
		t.Logf("window %d: %d condensations, %d waited, %d summaries used, %d of them late", window, condensations, waits, used, late)
	})
}
