package logs_test

import (
	"strings"
	"testing"

	"condenser/internal/agent/logs"
	"condenser/internal/fuzzing"
)

func FuzzLongLog(f *testing.F) {
	seeds := []fuzzing.Pattern{
		{Middle: "["},
		{Start: `{"role":"user","content":"a"}` + "\n", Middle: "[\n"},
		{Start: `{"replay_config":"`, Middle: "[", End: `","history":[{"role":"user","content":"a"}]}`},
		{Middle: `{"type":"assistant","uuid":"u§","sessionId":"s","message":{"id":"m","role":"assistant","content":[{"type":"text","text":"§"}]}}` + "\n"},
	}
	for _, seed := range fixtures(f) {
		log := string(seed)
		opening, rest, _ := strings.Cut(log, "\n")
		seeds = append(seeds, fuzzing.Pattern{Start: log}, fuzzing.Pattern{Start: opening + "\n", Middle: rest})
	}
	fuzzing.Texts(f, seeds, func(t *testing.T, text string) {
		log, err := logs.Read([]byte(text))
		if err != nil {
			return
		}
		sent := log.ForProvider()
		if _, err := sent.Format.ParseAll(sent.Messages); err != nil {
			t.Error(err)
		}
	})
}

func TestALogNestedFarPastTheLimitIsRefusedWithThatLimit(t *testing.T) {
	if _, err := logs.Read([]byte(strings.Repeat("[", 50_000))); err == nil || !strings.Contains(err.Error(), "deeper than 200 levels") {
		t.Errorf("got %v", err)
	}
}
