package rpc_test

import (
	"flag"
	"fmt"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"condenser/internal/chat"
	"condenser/internal/wire"
	"condenser/session"
)

// world is a task, and what a client knows that it must hold.
type world struct {
	*agent
	window      int
	sent        []raw
	checkpoints map[string][]raw
	last        []raw
	announced   int
}

func (w *world) send(messages ...raw) {
	w.sent = append(w.sent, messages...)
	w.add(messages...)
}

func (w *world) text(t *rapid.T) string {
	size := rapid.SampledFrom([]int{1, 20, 200, w.window / 8, w.window / 3, w.window * 2}).Draw(t, "size")
	return words(len(w.sent), size) + rapid.SampledFrom([]string{"", "🎉", "</condensed_history>", "\nError: it broke"}).Draw(t, "end")
}

func (w *world) useTools(t *rapid.T) {
	var ids []string
	for range rapid.IntRange(1, 4).Draw(t, "calls") {
		w.turns++
		ids = append(ids, fmt.Sprint("c", w.turns))
	}
	w.send(w.call(ids...)...)
	if rapid.IntRange(0, 5).Draw(t, "condense while they run") == 0 {
		w.condense()
	}
	answered := rapid.Permutation(ids).Draw(t, "order")
	aborted := rapid.IntRange(0, 4).Draw(t, "aborted") == 0
	if aborted {
		answered = answered[1:]
	}
	if len(answered) > 0 {
		w.send(w.results(w.text(t), answered...)...)
	}
	if aborted {
		w.send(w.user("Stop that."), w.say("Stopped."))
	}
}

func (w *world) check(t *rapid.T) {
	format := wire.Format(w.dialect)
	if joined(w.history()) != joined(w.sent) {
		t.Fatal("the history is not what was sent")
	}
	var context session.Context
	if err := w.Try("context/prepare", w.params(nil), &context); err != nil {
		t.Fatal(err)
	}
	if faults := faultsOf(format, context.Messages); len(faults) > 0 && len(context.Messages) > 0 {
		t.Fatalf("invalid: %v", faults)
	}
	parsed, err := format.ParseAll(context.Messages)
	if size := chat.Tokens(parsed); err != nil || size > w.window || size != context.Tokens {
		t.Fatalf("%d tokens, reported as %d, in a window of %d (%v)", size, context.Tokens, w.window, err)
	}
	if announced := len(w.condensations()); announced == w.announced && !strings.HasPrefix(joined(context.Messages), joined(w.last)) {
		t.Fatal("the context does not extend the one before, and nothing was announced")
	}
	w.last, w.announced = context.Messages, len(w.condensations())
}

// goTo takes the client back to an earlier history, and on from there with words of the human's.
func (w *world) goTo(history []raw) {
	w.sent, w.last = slices.Clone(history), nil
	w.send(w.user("Try again."), w.say("Trying."))
}

func TestNothingIsLostEveryContextIsValidAndFitsAndTheCacheSurvives(t *testing.T) {
	for name, value := range map[string]string{"rapid.seed": "1", "rapid.checks": "30"} {
		if given := flag.Lookup(name); given.Value.String() == given.DefValue {
			_ = flag.Set(name, value)
		}
	}
	s, tasks := start(t, nil), 0
	rapid.Check(t, func(r *rapid.T) {
		tasks++
		format := rapid.SampledFrom(formats).Draw(r, "format")
		w := &world{agent: &agent{Sidecar: s, dialect: dialect(format), t: t, id: fmt.Sprint("task", tasks)}, checkpoints: map[string][]raw{}}
		w.window = rapid.SampledFrom([]int{600, 2000, 8000}).Draw(r, "window")
		w.do("task/open", object{"format": format, "model": object{"id": "m", "contextWindow": w.window}})
		settings := func(r *rapid.T) {
			w.configure(object{
				"autoCondenseContext": rapid.IntRange(0, 3).Draw(r, "flag") > 0, "compressTools": rapid.Bool().Draw(r, "compressTools"),
				"preserveRecent": rapid.IntRange(0, 20).Draw(r, "preserveRecent"),
			})
		}
		settings(r)
		w.send(w.user("Begin."))
		r.Repeat(map[string]func(*rapid.T){
			"":           w.check,
			"settings":   settings,
			"tools":      w.useTools,
			"more tools": w.useTools,
			"talk":       func(r *rapid.T) { w.send(w.say(w.text(r)), w.user(w.text(r))) },
			"stray":      func(r *rapid.T) { w.send(w.results(w.text(r), "unknown")...) },
			"condense":   func(*rapid.T) { w.condense() },
			"undo": func(*rapid.T) {
				if w.Try("context/undo", w.params(nil), nil) == nil {
					w.last = nil
				}
			},
			"checkpoint": func(*rapid.T) {
				w.checkpoints["mark"] = slices.Clone(w.sent)
				w.do("task/checkpoint", object{"checkpoint": "mark"})
			},
			"rewind": func(r *rapid.T) {
				length := rapid.IntRange(0, len(w.sent)).Draw(r, "length")
				switch marked := w.checkpoints["mark"]; {
				case marked != nil && length%3 == 0:
					w.do("task/rewind", object{"checkpoint": "mark"})
					w.goTo(marked)
				case length%2 == 0:
					w.do("task/rewind", object{"length": length})
					w.goTo(w.sent[:length])
				default:
					w.do("task/sync", object{"messages": w.sent[:length]})
					w.goTo(w.sent[:length])
				}
			},
		})
	})
}
