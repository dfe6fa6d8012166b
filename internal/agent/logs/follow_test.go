package logs

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"
)

// A Follower that reads only the end of a log must find what a new one finds in all of it.
func TestFollowingALogGivesWhatReadingItDoes(t *testing.T) {
	for seed := range uint64(5) {
		random, path := rand.New(rand.NewPCG(seed, 1)), filepath.Join(t.TempDir(), "log.jsonl")
		var text string
		var turnEnds []string
		parent, count := "null", 0
		write := func(fields string) (id string) {
			count++
			id = fmt.Sprintf("id-%04d", count)
			text += fmt.Sprintf(`{"uuid":%q,"parentUuid":%s,%s}`+"\n", id, parent, fields)
			parent = `"` + id + `"`
			return id
		}
		reply := func(block string) string {
			return write(fmt.Sprintf(`"type":"assistant","message":{"id":"r%d","content":[%s],"usage":{"input_tokens":%[1]d}}`, count, block))
		}
		var follower Follower
		readsOfTheEnd := 0
		for range 24 {
			switch choice := random.IntN(12); {
			case choice == 0 && len(turnEnds) > 0:
				parent = turnEnds[random.IntN(len(turnEnds))]
			case choice == 1 && len(turnEnds) > 0:
				write(`"type":"system","subtype":"compact_boundary"`)
				write(fmt.Sprintf(`"type":"user","isCompactSummary":true,"message":{"content":"Summary %d."}`, count))
			}
			write(fmt.Sprintf(`"type":"user","message":{"content":"Request %d."}`, count))
			call := fmt.Sprint("call", count)
			reply(`{"type":"tool_use","id":"` + call + `","name":"Read","input":{}}`)
			stops := []string{write(`"type":"user","message":{"content":[{"type":"tool_result","tool_use_id":"` + call + `","content":"Read."}]}`)}
			stops, turnEnds = append(stops, reply(`{"type":"text","text":"Done."}`)), append(turnEnds, parent)
			if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
				t.Fatal(err)
			}
			for _, newest := range stops[random.IntN(3):] {
				source, before := Source{Agent: "Claude Code", Path: path, Newest: newest}, follower.last
				got, err := follower.Read(t.Context(), source)
				want, _ := new(Follower).Read(t.Context(), source)
				if err != nil {
					t.Fatal(err)
				}
				parts := func(l *Log) []any { return []any{l.Messages, l.IDs, l.Compaction, l.LastUsage} }
				if diff := cmp.Diff(parts(want), parts(got)); diff != "" || !slices.Contains(got.IDs[len(got.Messages)-1], newest) {
					t.Fatalf("seed %d, at %s: %s", seed, newest, diff)
				}
				if before != nil && &before.Messages[0][0] == &got.Messages[0][0] {
					readsOfTheEnd++
				}
			}
		}
		if readsOfTheEnd < 5 {
			t.Errorf("seed %d: only %d reads were spared the whole file", seed, readsOfTheEnd)
		}
	}
}

func TestALogThatNeverCameIsAwaitedOnce(t *testing.T) {
	var follower Follower
	source := Source{Agent: "Claude Code", Path: filepath.Join(t.TempDir(), "log.jsonl"), Newest: "first"}
	// A wait would end in this context's error.
	ended, end := context.WithCancel(t.Context())
	end()
	for _, ctx := range []context.Context{t.Context(), ended} {
		if _, err := follower.Read(ctx, source); !errors.Is(err, ErrEmpty) {
			t.Fatal(err)
		}
	}
	if err := os.WriteFile(source.Path, []byte(`{"uuid":"first","type":"user","message":{"content":"Hello."}}`+"\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	if _, err := follower.Read(t.Context(), source); err != nil {
		t.Errorf("once it is there: %v", err)
	}
}

func TestTextThatLeftTheQueueIsNoMessageBeforeItsAttachment(t *testing.T) {
	log, err := Read([]byte(`{"uuid":"first","type":"user","message":{"content":"Hello."}}
{"type":"queue-operation","operation":"enqueue","content":"A job has ended."}
{"type":"queue-operation","operation":"remove","reason":"absorbed_mid_turn"}
`))
	if err != nil || len(log.Messages) != 1 {
		t.Errorf("the log is %+v, with the error %v", log, err)
	}
}
