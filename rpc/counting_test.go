package rpc_test

import (
	"bytes"
	"encoding/base64"
	"fmt"
	"image"
	"image/png"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"condenser/internal/llm/llmtest"
	"condenser/internal/wire"
	"condenser/rpc/rpctest"
	"condenser/session"
	"condenser/session/archive"
	"condenser/session/report"
)

// picture is a PNG block of that side, with that many bytes of noise.
func picture(side, noise int) object {
	canvas := image.NewNRGBA(image.Rect(0, 0, side, side))
	_, _ = rand.NewChaCha8([32]byte{byte(side)}).Read(canvas.Pix[:noise])
	var out bytes.Buffer
	_ = png.Encode(&out, canvas)
	return object{"type": "image", "source": object{"type": "base64", "media_type": "image/png", "data": base64.StdEncoding.EncodeToString(out.Bytes())}}
}

func TestAPictureIsPricedByItsPixelsNotItsBytes(t *testing.T) {
	rpctest.Bulky(t)
	a := open(t, start(t, nil), wire.Anthropic, 200_000)
	price := func(content ...object) int {
		before := a.status().Breakdown.Pictures
		return a.add(encode(object{"role": "user", "content": content})).Breakdown.Pictures - before
	}
	light := price(picture(1000, 50_000))
	within(t, "a megapixel", light, 1000, 2000)
	equal(t, "3 MB", price(picture(1000, 3_000_000)), light)
	a.add(a.call("shot")...)
	equal(t, "in a result", price(object{"type": "tool_result", "tool_use_id": "shot", "content": []object{picture(1000, 50_000)}}), light)
	within(t, "a small one", price(picture(100, 1000)), 10, light/3)
}

func TestUsageIsReadAsEachProviderMeansIt(t *testing.T) {
	s := start(t, nil)
	for i, c := range []struct {
		usage object
		want  string
	}{
		{object{"input_tokens": 100, "cache_read_input_tokens": 9000}, "9100"},
		{object{"prompt_tokens": 9100, "prompt_tokens_details": object{"cached_tokens": 9000}}, "9100"},
		{object{"prompt_tokens": 0}, "null"},
	} {
		a := open(t, s, formats[i], 200_000)
		status := a.do("task/append", object{"messages": []raw{a.user(words(1, 8000)), a.say("Yes.")}, "usage": c.usage})
		equal(t, "reported", string(encode(status.ReportedTokens)), c.want)
		equal(t, "anchored", status.Tokens >= 9100 && status.Tokens < 9120, c.want != "null")
	}
}

func TestOnlyWhatIsNewIsEstimatedAtTheLearnedRatio(t *testing.T) {
	a := open(t, start(t, on), wire.Anthropic, 50_000)
	ours := a.grow(10_000, 1000).Tokens
	reported := ours * 14 / 10
	a.do("task/append", object{"messages": []raw{a.say("Yes.")}, "usage": object{"input_tokens": reported}})
	within(t, "tokens", a.add(a.user(words(9, 5000))).Tokens-reported, 6800, 7300)
	a.grow(40_000, 1000)
	within(t, "condensed, as the provider counts", a.prepare().Tokens, 1, 10_000)
}

func TestUsageFromBeforeACondensationIsVoid(t *testing.T) {
	a, model := withModel(t, 20_000, nil)
	a.grow(5000, 500)
	a.prepare()
	full := object{"input_tokens": a.add(a.exchange(12_000)...).Tokens}
	a.prepare()
	a.awaitSummary()
	condensed := a.prepare().Tokens
	for range 3 {
		a.do("task/append", object{"messages": a.exchange(20), "usage": full})
		within(t, "tokens", a.prepare().Tokens, condensed, condensed+300)
	}
	equal(t, "condensations", len(a.condensations()), 1)
	within(t, "chapters", len(model.Asking(llmtest.Chapter)), 0, 1)
}

func TestTheUsersWindowWinsThenALearnedOneThenTheCatalogues(t *testing.T) {
	a := open(t, start(t, on), wire.OpenAIChat, 0)
	window := func(s report.Status) string { return fmt.Sprint(s.Window, " ", s.WindowSource) }
	equal(t, "unknown model", window(a.status()), "128000 default")
	equal(t, "known model", window(a.do("task/open", object{"model": object{"id": "gpt-4o"}})), "128000 catalogue")
	a.grow(9000, 500)
	smaller := ask[session.Context](a, "context/overflow", object{"error": "This model's maximum context length is 8000 tokens. However, your messages resulted in 9500 tokens."})
	within(t, "tokens", smaller.Tokens, 1, 1600)
	equal(t, "after an overflow", window(a.status()), "8000 learned")
	equal(t, "given", window(a.do("task/open", object{"model": object{"id": "gpt-4o", "contextWindow": 6000}})), "6000 user")
}

func TestEveryProvidersOverflowGivesASmallerContext(t *testing.T) {
	for _, flag := range []bool{true, false} {
		s := start(t, object{"autoCondenseContext": flag})
		for _, known := range llmtest.Overflows {
			a := &agent{Sidecar: s, dialect: dialect(wire.Anthropic), t: t, id: known.Name}
			a.do("task/open", object{"format": "anthropic", "model": object{"id": "local"}})
			before := a.grow(9000, 1000).Tokens
			context := ask[session.Context](a, "context/overflow", object{"error": known.Reply(8000, before).Body})
			within(t, known.Name, context.Tokens, 1, 5000)
			equal(t, "truncated", context.Condensation.Method == archive.MethodTruncation, !flag)
			equal(t, "trigger", context.Condensation.Trigger, archive.TriggerOverflow)
			a.add(a.say("It fits now."))
			equal(t, "recovered", ask[report.Stats](a, "store/stats", nil).OverflowsRecovered, 1)
		}
	}
}

func TestOverflowRetriesAreBoundedAndARateLimitIsNoOverflow(t *testing.T) {
	a := open(t, start(t, on), wire.Anthropic, 200_000)
	tokens := a.grow(60_000, 1000).Tokens
	a.refused("context/overflow", object{"error": "Rate limit reached: 30000 tokens per min"}, "not a context overflow")
	vague := object{"error": "Input is too long for requested model."}
	for range 3 {
		smaller := ask[session.Context](a, "context/overflow", vague).Tokens
		within(t, "tokens", smaller, 1, tokens*2/3)
		tokens = smaller
	}
	a.refused("context/overflow", vague, "still refuses", "contextWindow")
}

func TestRoomIsLeftForTheReply(t *testing.T) {
	s := start(t, on)
	a := open(t, s, wire.Anthropic, 400_000)
	a.do("task/open", object{"model": object{"maxOutputTokens": 128_000}})
	a.grow(280_000, 10_000)
	equal(t, "280k of 400k with 128k to reply", a.prepare().Condensation != nil, true)
	b := open(t, s, wire.OpenAIChat, 32_000)
	b.do("task/open", object{"model": object{"maxOutputTokens": 32_000}})
	b.grow(1000, 100)
	equal(t, "1k of 32k with 32k to reply", b.prepare().Condensation, nil)
}

func TestTheThresholdCanChangeWhileRunningAndABadSettingIsNamed(t *testing.T) {
	a := open(t, start(t, on), wire.Anthropic, 20_000)
	a.configure(object{"autoCondenseContext": true, "threshold": 0.5})
	a.grow(9700, 100)
	equal(t, "at 49%", a.prepare().Condensation, nil)
	a.grow(10_200, 100)
	a.configure(object{"threshold": 0.5})
	equal(t, "off", a.prepare().Condensation, nil)
	a.configure(object{"autoCondenseContext": true, "modelThresholds": object{"test-model": 0.5}})
	a.configure(object{"threshold": 80})
	a.configure(object{"treshold": 0.9})
	equal(t, "at 51%", a.prepare().Condensation != nil, true)
	shown := rpctest.Events[struct{ Message string }](a.Sidecar, "window/showMessage")
	contains(t, shown[0].Message, "threshold", "80", "0.8")
	contains(t, shown[1].Message, "treshold", "threshold")
}

func TestSettingsLieOverAConfigFileWithComments(t *testing.T) {
	config := filepath.Join(t.TempDir(), "config.json")
	if err := os.WriteFile(config, []byte("\uFEFF{ // mine\r\n\"threshold\": 0.6, \"target\": 0.3,\r\n}"), 0o600); err != nil {
		t.Fatal(err)
	}
	s := rpctest.Start(t, rpctest.Options{Args: []string{"--config", config}, Settings: object{"target": 0.1}, Init: object{"defaults": on}})
	status := open(t, s, wire.Pi, 10_000).status()
	equal(t, "policy", fmt.Sprint(status.AutoCondenseContext, status.CondenseAt, status.Target), "true 6000 1000")
}

func TestSpecialTokensAndLongRunsAreOrdinaryText(t *testing.T) {
	a := open(t, start(t, on), wire.Anthropic, 8000)
	within(t, "tokens", a.add(a.user("<|endoftext|>")).Tokens, 8, 20)
	a.add(a.say("Yes."), a.user(strings.Repeat("=", 1<<20)))
	within(t, "tokens", a.prepare().Tokens, 1, 8000)
}

func TestAWrongFigureFromTheProviderNeverEndsATask(t *testing.T) {
	for name, mislead := range map[string]func(*agent){
		"cumulative usage": func(a *agent) {
			a.do("task/append", object{"messages": a.exchange(10), "usage": object{"input_tokens": 400_000}})
		},
		"one error twice": func(a *agent) {
			for range 2 {
				_ = a.Try("context/overflow", a.params(object{"error": "prompt is too long: 60000 tokens > 32000 maximum"}), nil)
			}
		},
		"an absurd limit": func(a *agent) {
			a.refused("context/overflow", object{"error": "prompt is too long: 20000 tokens > 1000 maximum"}, "system prompt")
		},
	} {
		for _, window := range []int{0, 32_000} {
			if name == "an absurd limit" && window > 0 {
				continue
			}
			a := open(t, start(t, nil), wire.Anthropic, window)
			a.do("task/open", object{"system": words(1, 12_000)})
			a.grow(20_000, 1000)
			mislead(a)
			within(t, name, a.prepare().Tokens, 12_000, a.status().Limit)
		}
	}
}

func TestASystemPromptThatWeWereNotGivenIsNotTakenForARatio(t *testing.T) {
	a := open(t, start(t, nil), wire.Anthropic, 200_000)
	a.do("task/append", object{"messages": []raw{a.user(words(1, 5000)), a.say("Yes.")}, "usage": object{"input_tokens": 17_000}})
	within(t, "tokens", a.add(a.user(words(2, 60_000))).Tokens, 77_000, 110_000)
}

func TestAChangeOfOneSettingKeepsTheOthers(t *testing.T) {
	a := open(t, start(t, on), wire.Pi, 10_000)
	equal(t, "error", a.Notify(t.Context(), "workspace/didChangeConfiguration", object{"settings": object{"threshold": 0.5}}), nil)
	status := a.status()
	equal(t, "policy", fmt.Sprint(status.AutoCondenseContext, status.CondenseAt), "true 5000")
}

func TestAnOverflowInAMuchSmallerWindowIsNotBlamedOnTheSystemPrompt(t *testing.T) {
	a := open(t, start(t, on), wire.Anthropic, 0)
	a.grow(10_000, 500)
	a.prepare()
	a.do("context/overflow", object{"error": "prompt is too long: 50000 tokens > 16000 maximum"})
	within(t, "tokens", a.prepare().Tokens, 1, 16_000)
	equal(t, "window", a.status().Window, 16_000)
}
