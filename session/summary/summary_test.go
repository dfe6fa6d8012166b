package summary_test

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"net/http"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"condenser/condense"
	"condenser/condense/narrative"
	"condenser/experiments"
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
	job := summary.Input{Order: summary.Order{Length: len(rolesAndTexts) / 2, Room: 20_000, Bulk: narrative.Shortened}}
	job.Narration.Past = archive.NumbersBetween(1, job.Length)
	for i := 0; i < len(rolesAndTexts); i += 2 {
		raw, _ := json.Marshal(map[string]string{"role": rolesAndTexts[i], "content": rolesAndTexts[i+1], "tool_call_id": "a"})
		message, err := wire.OpenAIChat.Parse(raw)
		if err != nil {
			t.Fatal(err)
		}
		job.History = append(job.History, condense.Entry{Message: message, Handle: fmt.Sprint("m", i/2+1)})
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

// write runs a job, and returns the text of all that it kept.
func write(ctx context.Context, model summary.Model, job summary.Input) (text string, spent archive.Calls, err error) {
	model.Timeout = cmp.Or(model.Timeout, time.Hour)
	job.Keep = func(chapter archive.Chapter, calls archive.Calls) error {
		text, spent = text+chapter.Text+"\n", spent.Plus(calls)
		return nil
	}
	outcome := summary.Write(ctx, model, job)
	return text, spent.Plus(outcome.Spent), cmp.Or(outcome.Failure, outcome.Flaw)
}

func modelAt(server *llmtest.Server, api string, window int) summary.Model {
	return summary.Model{Client: llm.NewClient(server.Endpoint(api)), Name: "test-model", Window: window, Prices: prices}
}

func numberedNotes(r llmtest.Request) llmtest.Reply {
	return llmtest.Reply{Text: fmt.Sprintf("Notes number %d.", r.Number)}
}

// checkCovers checks that the chapters read each step once, and that all of them were kept.
func checkCovers(t *testing.T, server *llmtest.Server, n int, text string) {
	t.Helper()
	var read string
	for _, request := range server.Asking(llmtest.Chapter) {
		_, transcript, _ := strings.Cut(request.Text, "<transcript>")
		if read += transcript; !strings.Contains(text, numberedNotes(request).Text) {
			t.Errorf("the reply to request %d is lost", request.Number)
		}
	}
	for i := range n {
		if got := strings.Count(read, fmt.Sprintf("(step %d)", i)); got != 1 {
			t.Fatalf("step %d was read %d times", i, got)
		}
	}
}

func TestAHistoryLargerThanTheModelIsReadInParts(t *testing.T) {
	for _, api := range apis {
		server := llmtest.New(t, llmtest.Config{Window: 8000, Ratio: 1.2, Respond: numberedNotes})
		text, spent, err := write(t.Context(), modelAt(server, api, 8000), steps(t, 100))
		if err != nil || len(server.Rejections()) > 0 || spent.Count > 20 {
			t.Fatalf("%s: %v after %d calls; rejected: %q", api, err, spent.Count, server.Rejections())
		}
		checkCovers(t, server, 100, text)
	}
}

func TestEveryOverflowErrorLeadsToSmallerParts(t *testing.T) {
	for _, known := range llmtest.Overflows {
		t.Run(known.Name, func(t *testing.T) {
			server := llmtest.New(t, llmtest.Config{Window: 8000, Ratio: 1.6, Overflow: known.Reply, Respond: numberedNotes})
			text, _, err := write(t.Context(), modelAt(server, llm.OpenAIChat, 0), steps(t, 40))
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
		text, _, err := write(t.Context(), modelAt(server, llm.Anthropic, 0), steps(t, 40))
		if err != nil {
			t.Fatal(err)
		}
		checkCovers(t, server, 40, text)
	}
}

func TestAWindowTooSmallForAnythingEndsWithTheServersError(t *testing.T) {
	server := llmtest.New(t, llmtest.Config{Window: 100})
	_, spent, err := write(t.Context(), modelAt(server, llm.Responses, 0), steps(t, 40))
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
	text, _, err := write(t.Context(), modelAt(server, llm.OpenAIChat, 0), steps(t, 20))
	if second := server.Wait(2); err != nil || !strings.HasPrefix(text, "Notes number") || !strings.Contains(second.Text, "(step 0)") {
		t.Errorf("got %q and %v", text, err)
	}
}

func TestAMessageLargerThanTheModelIsReadInParts(t *testing.T) {
	server := llmtest.New(t, llmtest.Config{Window: 2048, Respond: numberedNotes})
	job := jobOf(t, "assistant", "(step 0)"+strings.Repeat(" old", 3000)+" (step 1)"+strings.Repeat(" new", 3000)+" (step 2)")
	text, _, err := write(t.Context(), modelAt(server, llm.OpenAIChat, 2048), job)
	if err != nil || len(server.Rejections()) > 0 {
		t.Fatal(err, server.Rejections())
	}
	checkCovers(t, server, 3, text)
}

// withChapters makes a job whose messages each have a chapter of 850 tokens already.
func withChapters(t *testing.T, n, room int) summary.Input {
	job := steps(t, n)
	job.Room = room
	for number := 1; number <= n; number++ {
		job.Narration = job.Narration.With(archive.Chapter{First: number, Last: number, Text: fmt.Sprintf("(chapter %d) ", number) + llmtest.Filler(500)})
	}
	return job
}

func TestAMergeTakesFewChaptersAndFillsTheRoomWhateverTheModelsLimits(t *testing.T) {
	const chapters, historyRoom = 16, 20_000
	room, _ := condense.NarrativeRoom(historyRoom, nil)
	for _, c := range []struct{ window, maxOutput int }{{200_000, 0}, {200_000, 1000}, {4000, 0}} {
		server := llmtest.New(t, llmtest.Config{Window: c.window, Respond: func(r llmtest.Request) llmtest.Reply {
			_, words := llmtest.SummaryAsked(r.Text)
			return llmtest.Reply{Text: llmtest.Filler(words)}
		}})
		model, job := modelAt(server, llm.OpenAIChat, c.window), withChapters(t, chapters, historyRoom)
		model.MaxOutput, model.Timeout = c.maxOutput, time.Hour
		job.Keep = func(chapter archive.Chapter, _ archive.Calls) error {
			job.Narration = job.Narration.With(chapter)
			return nil
		}
		if outcome := summary.Write(t.Context(), model, job); outcome.Failure != nil || outcome.Flaw != nil || len(server.Rejections()) > 0 {
			t.Fatalf("%+v: %+v, %q", c, outcome, server.Rejections())
		}
		shown, size := summary.Shown(job.Narration, historyRoom, ""), 0
		for _, chapter := range shown {
			size += tokens.Count(chapter.Text)
		}
		if shown[0].Kind != archive.Merged || len(shown) < 2 || size < room*9/10 || size > room*11/10 {
			t.Errorf("%+v: %d chapters have %d tokens of %d", c, len(shown), size, room)
		}
	}
}

func TestASecondMergeLeavesRoomForTheNextChapters(t *testing.T) {
	const historyRoom = 12_000
	room, _ := condense.NarrativeRoom(historyRoom, nil)
	server := llmtest.New(t, llmtest.Config{})
	job := withChapters(t, 30, historyRoom)
	earlier := job.Narration.Over(10, archive.Merged)
	earlier.Text, earlier.Asked = "(earlier merge)", 3000
	job.Narration = job.Narration.With(earlier)
	asked := 0
	job.Keep = func(chapter archive.Chapter, _ archive.Calls) error {
		asked = max(asked, chapter.Asked)
		return nil
	}
	model := modelAt(server, llm.OpenAIChat, 0)
	model.Timeout = time.Hour
	if outcome := summary.Write(t.Context(), model, job); outcome.Failure != nil || asked != room*4/5 {
		t.Errorf("%+v: the merge was asked for %d tokens of a room of %d", outcome, asked, room)
	}
}

func TestAnEarlierMergeIsReadOnlyWhereTheUnmergedAreTooMany(t *testing.T) {
	for chapters, want := range map[int]bool{60: false, 90: true} {
		server := llmtest.New(t, llmtest.Config{})
		job := withChapters(t, chapters, 5000)
		earlier := job.Narration.Over(50, archive.Merged)
		earlier.Text, earlier.Asked = "(earlier merge)", 3000
		job.Narration = job.Narration.With(earlier)
		if _, _, err := write(t.Context(), modelAt(server, llm.OpenAIChat, 0), job); err != nil {
			t.Fatal(err)
		}
		if read := server.Asking(llmtest.Merge)[0].Text; strings.Contains(read, earlier.Text) != want || strings.Contains(read, "(chapter 1)") == want {
			t.Errorf("of %d chapters: want the earlier merge read to be %v", chapters, want)
		}
	}
}

func TestEveryRequestCarriesTheHumansWordsTheFocusAndTheUsersPrompt(t *testing.T) {
	server := llmtest.New(t, llmtest.Config{})
	job := jobOf(t, "user", "Corrija a função parseConfig, por favor.", "user", "ok", "tool", "The build failed in parseConfig.")
	job.Narration = job.Narration.With(archive.Chapter{First: 1, Last: 2, Text: llmtest.Filler(1000)})
	job.Focus, job.Room, job.Summarizer = "a base de dados", 2000, withPrompt("Write one haiku.")
	if _, spent, err := write(t.Context(), modelAt(server, llm.Anthropic, 0), job); err != nil || spent.Count != 3 {
		t.Fatal(err, spent)
	}
	for _, request := range server.Requests() {
		for _, want := range []string{
			"<human_words>\nCorrija a função parseConfig, por favor.\n</human_words>", "in the human's language",
			"<focus>\na base de dados\n</focus>", "Write one haiku.", "exactly as written",
		} {
			if !strings.Contains(request.System+request.Text, want) {
				t.Errorf("the request lacks %q:\n%s", want, request.Text)
			}
		}
	}
}

func withPrompt(prompt string) summary.Summarizer {
	return summary.Choose(experiments.Summarizer{Prompt: prompt}, &summary.Access{}, summary.Own{})
}

func TestASecretNeitherReachesTheModelNorComesBack(t *testing.T) {
	const hash = "9fceb02d0ae598e95dc970b74767f19372d61af8"
	secret := "sk-ant-api03-" + strings.Repeat("Zx9Qw", 10)
	line := "Commit " + hash + " sets the key to " + secret + "\n"
	job := jobOf(t, "user", line, "assistant", line, "tool", line+strings.Repeat("filler line\n", 2000)+line)
	job.Focus, job.Summarizer = line, withPrompt(line)

	server := llmtest.New(t, llmtest.Config{})
	server.Script(llmtest.Reply{Text: line}, llmtest.Reply{Text: line}, llmtest.Reply{Status: 400, Body: "Bad prompt: " + line})
	text, _, err := write(t.Context(), modelAt(server, llm.OpenAIChat, 0), job)
	if err != nil {
		t.Fatal(err)
	}
	_, _, err = write(t.Context(), modelAt(server, llm.OpenAIChat, 0), job)
	for what, got := range map[string]string{"request": string(server.Wait(1).Body) + string(server.Wait(2).Body), "narrative": text, "error": fmt.Sprint(err)} {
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
				text, spent, err := write(t.Context(), modelAt(server, api, 30_000), steps(t, 4))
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

func TestAReplyFarOverItsLengthIsAskedForAgainShorter(t *testing.T) {
	server := llmtest.New(t, llmtest.Config{})
	server.Script(llmtest.Reply{Text: strings.Repeat("word ", 2000)})
	text, _, err := write(t.Context(), modelAt(server, llm.Anthropic, 0), steps(t, 10))
	asked := func(n int) (words int) {
		_, words = llmtest.SummaryAsked(server.Wait(n).Text)
		return words
	}
	if err != nil || strings.Contains(text, "word") || asked(2) >= asked(1) {
		t.Errorf("got %q and %v, asking for %d and then %d words", text, err, asked(1), asked(2))
	}
}

func TestAReplyThatStaysTooLongIsCutToItsEnds(t *testing.T) {
	server := llmtest.New(t, llmtest.Config{})
	long := llmtest.Reply{Text: "First" + strings.Repeat(" word", 3000) + " last."}
	server.Script(long, long)
	text, _, err := write(t.Context(), modelAt(server, llm.Anthropic, 0), steps(t, 10))
	if size := tokens.Count(text); err != nil || !strings.HasPrefix(text, "First") || !strings.Contains(text, "last.") || size > 2500 {
		t.Errorf("got %d tokens and %v", size, err)
	}
}

func TestRefusedStretchesDoNotBlockTheLaterOnesForGood(t *testing.T) {
	server := llmtest.New(t, llmtest.Config{Respond: func(r llmtest.Request) llmtest.Reply {
		_, transcript, _ := strings.Cut(r.Text, "<transcript>")
		return llmtest.Reply{Text: "Notes.", Refusal: strings.Contains(transcript, "(step 1)") || strings.Contains(transcript, "(step 100)")}
	}})
	job, model := steps(t, 200), modelAt(server, llm.Anthropic, 40_000)
	model.Timeout = time.Hour
	job.Keep = func(chapter archive.Chapter, _ archive.Calls) error {
		job.Narration = job.Narration.With(chapter)
		return nil
	}
	summary.Write(t.Context(), model, job)
	if outcome := summary.Write(t.Context(), model, job); outcome.Failure != nil || job.Narration.Covers() != 200 {
		t.Errorf("the second job reached %d of 200 messages: %v", job.Narration.Covers(), outcome.Failure)
	}
}

func TestAnOutputCapThatTheModelRefusesIsLowered(t *testing.T) {
	server := llmtest.New(t, llmtest.Config{Respond: func(r llmtest.Request) llmtest.Reply {
		if r.MaxTokens > 4096 {
			return llmtest.Reply{Status: 400, Body: "max_tokens is too large. This model supports at most 4096 completion tokens."}
		}
		return numberedNotes(r)
	}})
	if _, spent, err := write(t.Context(), modelAt(server, llm.OpenAIChat, 0), steps(t, 4)); err != nil || spent.Count != 3 {
		t.Errorf("got %v after %+v", err, spent)
	}
}

func TestEveryAttemptIsInTheCost(t *testing.T) {
	for _, api := range apis {
		usage := &llm.Usage{Input: 3000, Output: 100}
		server := llmtest.New(t, llmtest.Config{Respond: func(r llmtest.Request) llmtest.Reply {
			return llmtest.Reply{Text: "Notes.", CutOff: r.Number == 2, Usage: usage}
		}})
		_, spent, err := write(t.Context(), modelAt(server, api, 0), steps(t, 120))
		if err != nil || spent.Count != 5 || spent.InputTokens != 15_000 || spent.OutputTokens != 500 || math.Abs(*spent.Dollars-0.035) > 1e-9 {
			t.Errorf("%s: three chapters, Now and one bad reply cost %+v (%v)", api, spent, err)
		}
	}
}

func TestUnreportedUsageIsEstimatedAndAnUnknownPriceStaysUnknown(t *testing.T) {
	server := llmtest.New(t, llmtest.Config{NoUsage: true})
	model := modelAt(server, llm.OpenAIChat, 0)
	model.Prices = nil
	_, spent, err := write(t.Context(), model, steps(t, 4))
	if err != nil || spent.Dollars != nil || spent.InputTokens < 2000 || spent.OutputTokens != 2*tokens.Count(llmtest.DefaultText) {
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
		text, spent, err := write(ctx, modelAt(server, llm.Anthropic, 30_000), job)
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
		hurried := model
		hurried.Timeout = 10 * time.Second
		if _, _, err := write(t.Context(), hurried, job); err == nil || !strings.Contains(err.Error(), "rate limited") {
			t.Errorf("with too little time: %v", err)
		}
		if _, spent, err := write(t.Context(), model, job); err != nil || spent.Count != 3 {
			t.Errorf("got %v after %+v", err, spent)
		}
	})
}

// paced is a model whose every call takes ten seconds. It refuses the prompts that hold a text.
type paced struct {
	refused string

	mu           sync.Mutex
	out, mostOut int
	last         string
}

func (p *paced) Generate(ctx context.Context, request llm.Request) (llm.Reply, error) {
	count := func(change int) {
		p.mu.Lock()
		defer p.mu.Unlock()
		p.out += change
		if change > 0 {
			p.last = request.Prompt
		}
		p.mostOut = max(p.mostOut, p.out)
	}
	count(1)
	defer count(-1)
	select {
	case <-time.After(10 * time.Second):
	case <-ctx.Done():
	}
	if strings.Contains(request.Prompt, p.refused) {
		return llm.Reply{Stop: wire.Refused}, nil
	}
	return llm.Reply{Text: "Notes."}, nil
}

func TestABacklogIsWrittenFourAtATimeAndTimesOutOnlyWithoutProgress(t *testing.T) {
	job := steps(t, 390)
	tokens.Count("The vocabulary loads outside the bubble.")
	synctest.Test(t, func(t *testing.T) {
		client := &paced{refused: "nothing"}
		text, _, err := write(t.Context(), summary.Model{Client: client, Timeout: 15 * time.Second}, job)
		if err != nil || strings.Count(text, "Notes.") != 11 || client.mostOut != 4 {
			t.Errorf("got %q and %v, with %d calls at once", text, err, client.mostOut)
		}
		if _, spent, err := write(t.Context(), summary.Model{Client: client, Timeout: 5 * time.Second}, job); !strings.Contains(fmt.Sprint(err), "timeoutSeconds") || spent.Count != 4 {
			t.Errorf("got %v after %+v", err, spent)
		}
		text, _, err = write(t.Context(), summary.Model{Client: &paced{refused: "(step 1)"}}, job)
		if !errors.Is(err, narrative.ErrRefusal) || strings.Count(text, "Notes.") != 10 {
			t.Errorf("one refused stretch left %q and %v", text, err)
		}
	})
}

func TestAShortBacklogTakesAsLongAsOneCall(t *testing.T) {
	job := steps(t, 110)
	tokens.Count("The vocabulary loads outside the bubble.")
	synctest.Test(t, func(t *testing.T) {
		client, began := &paced{refused: "nothing"}, time.Now()
		text, _, err := write(t.Context(), summary.Model{Client: client, Window: 64_000, IsHosted: true}, job)
		if took := time.Since(began); err != nil || strings.Count(text, "Notes.") != 4 || took > 11*time.Second {
			t.Errorf("got %q and %v after %s on the simulated clock", text, err, took)
		}
		if !strings.Contains(client.last, "write the page") || !strings.Contains(client.last, "(step 90)") {
			t.Errorf("Now read only the newest messages:\n%.1000s", client.last)
		}
	})
}

func TestAnEndpointThatIsDownIsTriedForOneChapter(t *testing.T) {
	job := steps(t, 200)
	tokens.Count("The vocabulary loads outside the bubble.")
	synctest.Test(t, func(t *testing.T) {
		if _, spent, err := write(t.Context(), summary.Model{Client: down{}}, job); err == nil || spent.Count != 3 {
			t.Errorf("got %v after %+v", err, spent)
		}
	})
}

type down struct{}

func (down) Generate(context.Context, llm.Request) (llm.Reply, error) {
	return llm.Reply{}, &llm.Error{Message: "no connection", Retryable: true}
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
