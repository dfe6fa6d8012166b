package rpc_test

import (
	"bytes"
	"errors"
	"flag"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"

	"pgregory.net/rapid"

	"condenser/internal/chat"
	"condenser/internal/llm/llmtest"
	"condenser/internal/wire"
	"condenser/rpc/rpctest"
	"condenser/session"
	"condenser/session/report"
)

// world is a task, and what a client knows that it must hold.
type world struct {
	*agent
	window      int
	sent        []raw
	checkpoints map[string][]raw
	last        []raw
	announced   int
	// notes holds the pinned notes, by handle.
	notes map[string]string
	// hidden holds the words that are dropped or erased, and drops those of each drop, by its handle.
	hidden map[string]bool
	drops  map[string]string
	// rival is another process on the same data folder.
	rival *rpctest.Sidecar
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
	isAsSent := func(stored, sent raw) bool {
		return bytes.Equal(stored, sent) || bytes.Contains(stored, []byte("The user erased")) && w.hidden[string(markedWord.Find(sent))]
	}
	if !slices.EqualFunc(w.history(), w.sent, isAsSent) {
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
	for _, word := range markedWord.FindAllString(joined(context.Messages), -1) {
		if w.hidden[word] {
			t.Fatalf("%s is dropped or erased, and in the context", word)
		}
	}
	for _, note := range w.notes {
		if w.status().Condensation != nil && !strings.Contains(joined(context.Messages), note) {
			t.Fatalf("the pin %q is missing", note)
		}
	}
	w.last, w.announced = context.Messages, len(w.condensations())
}

// pin pins a note or unpins one, either of which may restart the cache. A pin that has no room is refused.
func (w *world) pin(t *rapid.T) {
	w.last = nil
	if len(w.notes) > 0 && rapid.Bool().Draw(t, "unpin") {
		handle := slices.Min(slices.Collect(maps.Keys(w.notes)))
		w.do("task/unpin", object{"handle": handle})
		delete(w.notes, handle)
		return
	}
	var status report.Status
	note := fmt.Sprintf("Rule %d holds.", len(w.sent))
	if len(w.notes) < 2 && w.Try("task/pin", w.params(object{"note": note}), &status) == nil {
		w.notes[status.Pins[len(status.Pins)-1].Handle] = note
	}
}

var markedWord = regexp.MustCompile(`task\d+word\d+x`)

// confide sends a word that nothing else holds: as the human's, the model's or a tool's.
func (w *world) confide(t *rapid.T) {
	w.turns++
	text, id := fmt.Sprintf("Always use %sword%dx here.\n%s", w.id, w.turns, w.text(t)), fmt.Sprint("c", w.turns)
	w.send(rapid.SampledFrom([][]raw{{w.say("Yes."), w.user(text)}, {w.say(text), w.user("Go on.")}, append(w.call(id), w.results(text, id)...)}).Draw(t, "whose")...)
}

// withdraw drops or erases a message with such a word, or drops its line, or takes a drop back.
func (w *world) withdraw(t *rapid.T) {
	how, words, handles := rapid.IntRange(0, 3).Draw(t, "how"), []string{}, map[string]string{}
	for at, entry := range ask[report.Outline](w.agent, "task/outline", nil).Entries {
		if word := string(markedWord.Find(w.sent[at])); word != "" && !w.hidden[word] {
			words, handles[word] = append(words, word), entry.Handle
		}
	}
	w.last = nil
	if how == 3 && len(w.drops) > 0 {
		handle := slices.Min(slices.Collect(maps.Keys(w.drops)))
		ask[any](w.agent, "task/undrop", object{"handle": handle})
		delete(w.hidden, w.drops[handle])
		delete(w.drops, handle)
	} else if len(words) > 0 {
		word := rapid.SampledFrom(words).Draw(t, "word")
		if w.hidden[word] = true; how != 0 {
			w.drops[w.drop(handles[word], map[int]string{1: word}[how]).Drops[0].Handle] = word
		} else if w.erase(handles[word]); w.filesWith(word) != "" {
			t.Fatalf("%s is erased, and in %s", word, w.filesWith(word))
		}
	}
}

// crowd has several callers on the task at once, while the agent adds to it.
func (w *world) crowd(t *rapid.T) {
	methods := []string{"context/prepare", "context/prepare", "context/condense", "context/handoff", "task/search", "task/outline", "context/status"}
	failures := make([]error, len(methods))
	var callers sync.WaitGroup
	for i, method := range methods {
		callers.Go(func() {
			var context struct{ Messages []raw }
			failures[i] = w.Try(method, w.params(object{"query": "build"}), &context)
			if faults := faultsOf(wire.Format(w.dialect), context.Messages); len(faults) > 0 && len(context.Messages) > 0 {
				failures[i] = fmt.Errorf("invalid: %v", faults)
			}
		})
	}
	w.send(w.say("Meanwhile."), w.user(w.text(t)))
	callers.Wait()
	if err := errors.Join(failures...); err != nil {
		t.Fatal(err)
	}
}

// contest has another process take the task elsewhere, while each asks for the context of its own history.
func (w *world) contest(t *rapid.T) {
	const mine, theirs = "Mine: explain the parser.", "Theirs: delete the build folder."
	fork := slices.Clone(w.sent[:rapid.IntRange(1, len(w.sent)).Draw(t, "fork")])
	fork = append(fork, w.say(w.text(t)), w.user(theirs))
	var failures [2]error
	ask := func(s *rpctest.Sidecar, history []raw, own, other string) error {
		var context session.Context
		err := s.Try("context/prepare", w.params(object{"messages": history}), &context)
		if text := joined(context.Messages); err == nil && (!strings.Contains(text, own) || strings.Contains(text, other)) {
			return fmt.Errorf("the context for %q is %s", own, text)
		}
		return err
	}
	var callers sync.WaitGroup
	history := append(slices.Clone(w.sent), w.say(w.text(t)), w.user(mine))
	callers.Go(func() { failures[0] = ask(w.Sidecar, history, mine, theirs) })
	callers.Go(func() { failures[1] = ask(w.rival, fork, theirs, mine) })
	callers.Wait()
	if err := errors.Join(failures[:]...); err != nil {
		t.Fatal(err)
	}
	w.do("task/sync", object{"messages": w.sent})
	w.goTo(w.sent)
}

// rewrite changes the first message, and keeps all the others.
func (w *world) rewrite(t *rapid.T) {
	w.sent, w.last = slices.Clone(w.sent), nil
	w.sent[0] = w.user("Begin anew. " + w.text(t))
	w.do("task/sync", object{"messages": w.sent})
}

// goTo takes the client back to an earlier history, and on from there with words of the human's.
func (w *world) goTo(history []raw) {
	w.sent, w.last = slices.Clone(history), nil
	w.send(w.user("Try again."), w.say("Trying."))
}

func TestNothingIsLostEveryContextIsValidAndFitsAndTheCacheSurvives(t *testing.T) {
	// `make test-long` gives fresh seeds.
	for name, value := range map[string]string{"rapid.seed": "1", "rapid.checks": "20"} {
		if given := flag.Lookup(name); given.Value.String() == given.DefValue {
			_ = flag.Set(name, value)
		}
	}
	s, model, tasks := start(t, nil), llmtest.New(t, llmtest.Config{}), 0
	rival := rpctest.Start(t, rpctest.Options{DataDir: s.DataDir, Settings: modelSettings(model, object{"waitSeconds": 60})})
	rapid.Check(t, func(r *rapid.T) {
		tasks++
		format := rapid.SampledFrom(formats).Draw(r, "format")
		w := &world{agent: &agent{Sidecar: s, dialect: dialect(format), t: t, id: fmt.Sprint("task", tasks)}, checkpoints: map[string][]raw{}, notes: map[string]string{}}
		w.rival, w.hidden, w.drops = rival, map[string]bool{}, map[string]string{}
		w.window = rapid.SampledFrom([]int{600, 2000, 8000}).Draw(r, "window")
		w.do("task/open", object{"format": format, "model": object{"id": "m", "contextWindow": w.window}})
		settings := func(r *rapid.T) {
			// With no time to wait, each summary comes late and is swapped in.
			withModel := func(wait int) any { return modelSettings(model, object{"waitSeconds": wait})["summarizer"] }
			w.configure(object{
				"summarizer":          rapid.SampledFrom([]any{object{"provider": "builtin"}, withModel(0), withModel(60)}).Draw(r, "summarizer"),
				"autoCondenseContext": rapid.IntRange(0, 3).Draw(r, "flag") > 0, "compressTools": rapid.Bool().Draw(r, "compressTools"),
				"preserveRecent": rapid.IntRange(0, 20).Draw(r, "preserveRecent"),
			})
		}
		settings(r)
		w.send(w.user("Begin."))
		w.confide(r)
		defer w.do("task/delete", nil)
		r.Repeat(map[string]func(*rapid.T){
			"":           w.check,
			"settings":   settings,
			"tools":      w.useTools,
			"more tools": w.useTools,
			"talk":       func(r *rapid.T) { w.send(w.say(w.text(r)), w.user(w.text(r))) },
			"stray":      func(r *rapid.T) { w.send(w.results(w.text(r), "unknown")...) },
			"pin":        w.pin,
			"confide":    w.confide,
			"withdraw":   w.withdraw,
			"crowd":      w.crowd,
			"contest":    w.contest,
			"rewrite":    w.rewrite,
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
