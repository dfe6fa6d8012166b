package summary_test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"net/http"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"condenser/condense"
	"condenser/internal/llm"
	"condenser/internal/llm/llmtest"
	"condenser/internal/tokens"
	"condenser/internal/wire"
	"condenser/session/archive"
	"condenser/session/summary"
)

var (
	apis   = []string{llm.Anthropic, llm.OpenAIChat, llm.Responses}
	prices = &llm.Prices{Input: 2, Output: 10}
)

// jobOf makes a job of messages, given as a role and a text each.
func jobOf(t *testing.T, rolesAndTexts ...string) summary.Input {
	t.Helper()
	job := summary.Input{MaxTokens: 1000, CompressTools: true}
	for i := 0; i < len(rolesAndTexts); i += 2 {
		raw, _ := json.Marshal(map[string]string{"role": rolesAndTexts[i], "content": rolesAndTexts[i+1], "tool_call_id": "a"})
		message, err := wire.OpenAIChat.Parse(raw)
		if err != nil {
			t.Fatal(err)
		}
		job.Messages = append(job.Messages, condense.Entry{Message: message, Handle: fmt.Sprint("m", i/2+1)})
	}
	return job
}

// steps makes a job of n messages of about 500 tokens, each of which names its step.
func steps(t *testing.T, n int) summary.Input {
	var messages []string
	for i := range n {
		messages = append(messages, []string{"user", "assistant"}[i%2], fmt.Sprintf("(step %d)", i)+strings.Repeat(" word", 500))
	}
	return jobOf(t, messages...)
}

func modelAt(server *llmtest.Server, api string, window int) summary.Model {
	return summary.Model{Client: llm.NewClient(server.Endpoint(api)), Name: "test-model", Window: window, Prices: prices}
}

func numberedNotes(r llmtest.Request) llmtest.Reply {
	return llmtest.Reply{Text: fmt.Sprintf("Notes number %d.", r.Number)}
}

// checkCovers checks that the accepted requests read each step once and each rolled the notes of the one before forward.
func checkCovers(t *testing.T, server *llmtest.Server, n int, text string) {
	t.Helper()
	var read, notes string
	for _, request := range server.Requests() {
		if request.Rejected != "" {
			continue
		}
		if !strings.Contains(request.Text, notes) {
			t.Errorf("request %d lacks %q", request.Number, notes)
		}
		read, notes = read+request.Text, numberedNotes(request).Text
	}
	for i := range n {
		if got := strings.Count(read, fmt.Sprintf("(step %d)", i)); got != 1 {
			t.Fatalf("step %d was read %d times", i, got)
		}
	}
	if text != notes {
		t.Errorf("the narrative is %q, want %q", text, notes)
	}
}

func TestAHistoryLargerThanTheModelIsReadInParts(t *testing.T) {
	for _, api := range apis {
		server := llmtest.New(t, llmtest.Config{Window: 8000, Ratio: 1.2, Respond: numberedNotes})
		text, spent, err := summary.Write(t.Context(), modelAt(server, api, 8000), steps(t, 100))
		if err != nil || len(server.Rejections()) > 0 || spent.Count > 16 {
			t.Fatalf("%s: %v after %d calls; rejected: %q", api, err, spent.Count, server.Rejections())
		}
		checkCovers(t, server, 100, text)
	}
}

func TestEveryOverflowErrorLeadsToSmallerParts(t *testing.T) {
	for _, known := range llmtest.Overflows {
		t.Run(known.Name, func(t *testing.T) {
			server := llmtest.New(t, llmtest.Config{Window: 8000, Ratio: 1.6, Overflow: known.Reply, Respond: numberedNotes})
			text, _, err := summary.Write(t.Context(), modelAt(server, llm.OpenAIChat, 0), steps(t, 40))
			rejected := len(server.Rejections())
			if err != nil || rejected == 0 || known.StatesLimit && rejected > 1 {
				t.Fatalf("%v after %d overflows", err, rejected)
			}
			checkCovers(t, server, 40, text)
		})
	}
}

func TestAnOverflowThatStatesAWrongLimitStillShrinksTheParts(t *testing.T) {
	for _, stated := range []int{3, 1_000_000} {
		wrong := func(_, tokens int) llmtest.Reply { return llmtest.Overflows[0].Reply(stated, tokens) }
		server := llmtest.New(t, llmtest.Config{Window: 8000, Overflow: wrong, Respond: numberedNotes})
		text, _, err := summary.Write(t.Context(), modelAt(server, llm.Anthropic, 0), steps(t, 40))
		if err != nil {
			t.Fatal(err)
		}
		checkCovers(t, server, 40, text)
	}
}

func TestAWindowTooSmallForAnythingEndsWithTheServersError(t *testing.T) {
	server := llmtest.New(t, llmtest.Config{Window: 100})
	_, spent, err := summary.Write(t.Context(), modelAt(server, llm.Responses, 0), steps(t, 40))
	if err == nil || !strings.Contains(err.Error(), "exceeds the context window") || spent.Count > 11 || spent.InputTokens != 0 {
		t.Errorf("got %v after %+v", err, spent)
	}
}

func TestAServerThatTruncatesSilentlyGetsSmallerParts(t *testing.T) {
	server := llmtest.New(t, llmtest.Config{Respond: func(r llmtest.Request) llmtest.Reply {
		if r.Tokens > 4096 {
			return llmtest.Reply{Text: "Notes on the end alone.", Usage: &llm.Usage{Input: 4096, Output: 6}}
		}
		return numberedNotes(r)
	}})
	text, _, err := summary.Write(t.Context(), modelAt(server, llm.OpenAIChat, 0), steps(t, 20))
	if second := server.Wait(2); err != nil || !strings.HasPrefix(text, "Notes number") || !strings.Contains(second.Text, "(step 0)") {
		t.Errorf("got %q and %v", text, err)
	}
}

func TestAPreviousNarrativeTooLargeForTheModelIsReadInParts(t *testing.T) {
	server := llmtest.New(t, llmtest.Config{Window: 4000, Respond: numberedNotes})
	job := steps(t, 2)
	job.Previous = "(step 2)" + strings.Repeat(" old", 6000) + " (step 3)"
	text, _, err := summary.Write(t.Context(), modelAt(server, llm.OpenAIChat, 4000), job)
	if err != nil || len(server.Rejections()) > 0 {
		t.Fatal(err, server.Rejections())
	}
	checkCovers(t, server, 4, text)
}

func TestTheRequestCarriesTheHumansLanguageTheFocusAndThePreviousNarrative(t *testing.T) {
	server := llmtest.New(t, llmtest.Config{})
	job := jobOf(t, "tool", strings.Repeat("The build failed in parseConfig. ", 30))
	job.Human = []string{"Corrija a função parseConfig, por favor.", "ok"}
	job.Focus, job.Previous = "a base de dados", "Objetivo: migrar."
	if _, _, err := summary.Write(t.Context(), modelAt(server, llm.Anthropic, 0), job); err != nil {
		t.Fatal(err)
	}
	request := server.Wait(1)
	for _, want := range []string{
		"<human_words>\nCorrija a função parseConfig, por favor.\n</human_words>", "in the language of human_words",
		"<focus>\na base de dados\n</focus>", "<earlier_notes>\nObjetivo: migrar.\n</earlier_notes>", "exactly as written",
	} {
		if !strings.Contains(request.System+request.Text, want) {
			t.Errorf("the request lacks %q:\n%s", want, request.Text)
		}
	}
}

func TestASecretNeitherReachesTheModelNorComesBack(t *testing.T) {
	const hash = "9fceb02d0ae598e95dc970b74767f19372d61af8"
	secret := "sk-ant-api03-" + strings.Repeat("Zx9Qw", 10)
	line := "Commit " + hash + " sets the key to " + secret + "\n"
	job := jobOf(t, "user", line, "assistant", line, "tool", line+strings.Repeat("filler line\n", 2000)+line)
	job.Human, job.Focus, job.Prompt, job.Previous = []string{secret + " is the key to use"}, line, line, line

	server := llmtest.New(t, llmtest.Config{})
	server.Script(llmtest.Reply{Text: line}, llmtest.Reply{Status: 400, Body: "Bad prompt: " + line})
	text, _, err := summary.Write(t.Context(), modelAt(server, llm.OpenAIChat, 0), job)
	if err != nil {
		t.Fatal(err)
	}
	_, _, err = summary.Write(t.Context(), modelAt(server, llm.OpenAIChat, 0), job)
	for what, got := range map[string]string{"request": string(server.Wait(1).Body), "narrative": text, "error": fmt.Sprint(err)} {
		if strings.Contains(got, "Zx9Qw") || !strings.Contains(got, hash) {
			t.Errorf("the %s has the key or lacks the hash: %s", what, got)
		}
	}
}

func TestABadReplyIsNeverReturned(t *testing.T) {
	atOnce := http.Header{"Retry-After": {"0"}}
	for _, c := range []struct {
		reply llmtest.Reply
		want  string
		calls int
	}{
		{llmtest.Reply{Text: " \n"}, "was blank", 2},
		{llmtest.Reply{Thinking: "Hmm."}, "only reasoning", 2},
		{llmtest.Reply{Text: "<think>Hmm.</think>"}, "only reasoning", 2},
		{llmtest.Reply{Text: "Goal: to", CutOff: true}, "cut off", 2},
		{llmtest.Reply{Text: "Not this.", Refusal: true}, "refusal", 1},
		{llmtest.Reply{Text: "I'm sorry, I can't help with that."}, "refusal", 1},
		{llmtest.Reply{Text: "Looking.", Calls: []llmtest.Call{{Name: "read"}}}, "tool call", 2},
		{llmtest.Reply{Text: strings.Repeat("word ", 1500)}, "too long", 2},
		{llmtest.Reply{Text: strings.Repeat("word ", 3000)}, "longer than what it summarizes", 1},
		{llmtest.Reply{Status: 401}, "401 Unauthorized", 1},
		{llmtest.Reply{Status: 429, Header: atOnce}, "429 Too Many Requests", 3},
		{llmtest.Reply{Status: 429, Header: http.Header{"Retry-After": {"3600"}}}, "a wait of 1h", 1},
		{llmtest.Reply{Text: "Goal: to finish.", Broken: true}, "broke off", 3},
		{llmtest.Reply{Text: "Goal: to finish.", StreamError: "Overloaded"}, "Overloaded", 3},
	} {
		t.Run(c.want, func(t *testing.T) {
			t.Parallel()
			for _, api := range apis {
				server := llmtest.New(t, llmtest.Config{Respond: func(llmtest.Request) llmtest.Reply { return c.reply }})
				text, spent, err := summary.Write(t.Context(), modelAt(server, api, 0), steps(t, 4))
				if text != "" || err == nil || !strings.Contains(err.Error(), c.want) || !strings.Contains(err.Error(), "test-model") {
					t.Errorf("%s: got %q and %v", api, text, err)
				}
				if billed := spent.InputTokens > 0; spent.Count != c.calls || len(server.Requests()) != c.calls || billed != (c.reply.Status == 0) {
					t.Errorf("%s: spent %+v, want %d calls", api, spent, c.calls)
				}
			}
		})
	}
}

func TestANarrativeOverItsCapIsAskedForAgainShorter(t *testing.T) {
	server := llmtest.New(t, llmtest.Config{})
	server.Script(llmtest.Reply{Text: strings.Repeat("word ", 1100)})
	text, _, err := summary.Write(t.Context(), modelAt(server, llm.Anthropic, 0), steps(t, 10))
	asked := func(n int) (words int) {
		_, rest, _ := strings.Cut(server.Wait(n).Text, "at most ")
		_, _ = fmt.Sscan(rest, &words)
		return words
	}
	if err != nil || text != llmtest.DefaultText || asked(2) >= asked(1) {
		t.Errorf("got %q and %v, asking for %d and then %d words", text, err, asked(1), asked(2))
	}
}

func TestAnOutputCapThatTheModelRefusesIsLowered(t *testing.T) {
	server := llmtest.New(t, llmtest.Config{Respond: func(r llmtest.Request) llmtest.Reply {
		if r.MaxTokens > 4096 {
			return llmtest.Reply{Status: 400, Body: "max_tokens is too large. This model supports at most 4096 completion tokens."}
		}
		return numberedNotes(r)
	}})
	if _, spent, err := summary.Write(t.Context(), modelAt(server, llm.OpenAIChat, 0), steps(t, 4)); err != nil || spent.Count != 2 {
		t.Errorf("got %v after %+v", err, spent)
	}
}

func TestEveryAttemptIsInTheCost(t *testing.T) {
	for _, api := range apis {
		usage := &llm.Usage{Input: 3000, Output: 100}
		server := llmtest.New(t, llmtest.Config{Respond: func(r llmtest.Request) llmtest.Reply {
			return llmtest.Reply{Text: "Notes.", CutOff: r.Number == 2, Usage: usage}
		}})
		_, spent, err := summary.Write(t.Context(), modelAt(server, api, 8000), steps(t, 16))
		if err != nil || spent.Count != 4 || spent.InputTokens != 12_000 || spent.OutputTokens != 400 || math.Abs(*spent.Dollars-0.028) > 1e-9 {
			t.Errorf("%s: three parts and one bad reply cost %+v (%v)", api, spent, err)
		}
	}
}

func TestUnreportedUsageIsEstimatedAndAnUnknownPriceStaysUnknown(t *testing.T) {
	server := llmtest.New(t, llmtest.Config{NoUsage: true})
	model := modelAt(server, llm.OpenAIChat, 0)
	model.Prices = nil
	_, spent, err := summary.Write(t.Context(), model, steps(t, 4))
	if err != nil || spent.Dollars != nil || spent.InputTokens < 2000 || spent.OutputTokens != tokens.Count(llmtest.DefaultText) {
		t.Errorf("spent %+v (%v)", spent, err)
	}
}

func TestSpendKeepsNothingApartFromUnknown(t *testing.T) {
	none, unknown, known := archive.Calls{}, archive.Calls{Count: 1}, archive.Calls{Count: 1, Dollars: new(0.25)}
	for i, c := range []struct {
		spend archive.Calls
		want  string
	}{
		{none.Plus(none), "0"}, {none.Plus(known).Plus(known), "0.5"},
		{unknown, "null"}, {known.Plus(unknown), "null"}, {unknown.Plus(none), "null"},
	} {
		if got, _ := json.Marshal(c.spend); !strings.HasSuffix(string(got), `"dollars":`+c.want+"}") {
			t.Errorf("case %d is %s, want %s dollars", i, got, c.want)
		}
	}
}

func TestACancelledCallIsEndedAndBilled(t *testing.T) {
	server := llmtest.New(t, llmtest.Config{})
	server.Script(llmtest.Reply{Text: "Late.", Stall: make(chan struct{})})
	ctx, cancel := context.WithCancel(t.Context())
	job, done := steps(t, 4), make(chan struct{})
	go func() {
		defer close(done)
		text, spent, err := summary.Write(ctx, modelAt(server, llm.Anthropic, 0), job)
		if text != "" || !errors.Is(err, context.Canceled) || spent.Count != 1 || spent.InputTokens < 2000 {
			t.Errorf("got %q and %v after %+v", text, err, spent)
		}
	}()
	server.Wait(1)
	cancel()
	server.WaitCancelled(1)
	<-done
}

// limited is a model that is rate-limited until a time. A real socket can't run on synctest's clock.
type limited struct{ until time.Time }

func (l limited) Generate(context.Context, llm.Request) (llm.Reply, error) {
	if wait := time.Until(l.until); wait > 0 {
		return llm.Reply{}, &llm.Error{Message: "rate limited", Status: 429, Retryable: true, RetryAfter: wait}
	}
	return llm.Reply{Text: "Notes."}, nil
}

func TestRetryAfterIsHonouredUnlessItPassesTheDeadline(t *testing.T) {
	job := steps(t, 4)
	tokens.Count("The vocabulary loads outside the bubble.")
	synctest.Test(t, func(t *testing.T) {
		model := summary.Model{Client: limited{time.Now().Add(20 * time.Second)}}
		hurried, cancel := context.WithTimeout(t.Context(), 10*time.Second)
		defer cancel()
		if _, _, err := summary.Write(hurried, model, job); err == nil || !strings.Contains(err.Error(), "rate limited") {
			t.Errorf("with too little time: %v", err)
		}
		if _, spent, err := summary.Write(t.Context(), model, job); err != nil || spent.Count != 2 {
			t.Errorf("got %v after %+v", err, spent)
		}
	})
}

func TestTestMakesOneTinyCall(t *testing.T) {
	server := llmtest.New(t, llmtest.Config{})
	server.Script(llmtest.Reply{Text: "<think>Easy.</think>ready"}, llmtest.Reply{Status: 503})
	model := modelAt(server, llm.OpenAIChat, 0)
	if text, spent, err := summary.Test(t.Context(), model); text != "ready" || err != nil || spent.Count != 1 || spent.InputTokens > 30 {
		t.Errorf("got %q and %v after %+v", text, err, spent)
	}
	if _, spent, err := summary.Test(t.Context(), model); err == nil || !strings.Contains(err.Error(), "503") || spent.Count != 1 {
		t.Errorf("got %v after %+v", err, spent)
	}
}
