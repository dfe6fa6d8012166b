package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"condenser/internal/agent"
	"condenser/internal/agent/logs"
	"condenser/internal/chat"
	"condenser/internal/llm/llmtest"
	"condenser/internal/wire"
	"condenser/rpc/rpctest"
	"condenser/session"
	"condenser/session/recall"
	"condenser/session/report"
)

// eachConversation runs a test on the sample task, and on each log in the folders under CONDENSER_CORPUS.
func eachConversation(t *testing.T, test func(t *testing.T, path string, log *logs.Log)) {
	paths := []string{writeSample(t)}
	if corpus := os.Getenv("CONDENSER_CORPUS"); corpus != "" {
		found, _ := filepath.Glob(filepath.Join(corpus, "*", "*.[jt][sr]*"))
		if len(found) == 0 {
			t.Fatalf("CONDENSER_CORPUS is %s, which holds no logs", corpus)
		}
		paths = append(paths, found...)
	}
	for _, path := range paths {
		t.Run(filepath.Base(path), func(t *testing.T) {
			t.Parallel()
			log, err := logs.ReadFile(path)
			if err != nil {
				t.Fatal(err)
			}
			test(t, path, log)
		})
	}
}

func parse(t *testing.T, format wire.Format, raws []json.RawMessage) []*chat.Message {
	t.Helper()
	messages, err := format.ParseAll(raws)
	if err != nil {
		t.Fatal(err)
	}
	return messages
}

func TestAConversationCondensesToAValidRequestWithinTheTarget(t *testing.T) {
	const target = 12_000
	eachConversation(t, func(t *testing.T, path string, log *logs.Log) {
		body := output(t, "condense", path, "--target", strconv.Itoa(target))
		format := log.ForProvider().Format
		if faults := llmtest.Faults(string(format), body); len(faults) > 0 {
			t.Errorf("a provider would reject it: %v", faults)
		}
		condensed, err := logs.Read(body)
		if err != nil {
			t.Fatal(err)
		}
		if size := chat.Tokens(parse(t, format, condensed.Messages)); size > target || !bytes.Contains(body, []byte(chat.CondensedTag)) {
			t.Errorf("it has %d tokens, or no condensed message", size)
		}
	})
}

func TestEveryContextOfAReplayIsValidFitsAndExtendsTheLast(t *testing.T) {
	rpctest.Bulky(t)
	for _, window := range []int{32_000, 200_000} {
		t.Run(fmt.Sprint(window), func(t *testing.T) {
			eachConversation(t, func(t *testing.T, _ string, log *logs.Log) {
				sidecar := rpctest.Start(t, rpctest.Options{Settings: rpctest.Object{"autoCondenseContext": true}})
				status := rpctest.Call[report.Status](sidecar, "task/open", (&logFlags{window: tokenCount(window)}).open("task", log))
				frame := status.Tokens
				var last []json.RawMessage
				events, size := 0, 0
				for at, turn := range log.Turns() {
					rpctest.Call[report.Status](sidecar, "task/append", session.AppendParams{TaskID: "task", Messages: turn.Messages})
					sent := rpctest.Call[session.Context](sidecar, "context/prepare", rpctest.Object{"taskId": "task"})
					if announced := len(rpctest.Events[struct{}](sidecar, "context/didCondense")); announced > events {
						events, last, size = announced, nil, 0
					}
					if len(sent.Messages) < len(last) || !slices.EqualFunc(last, sent.Messages[:len(last)], slices.Equal) {
						t.Fatalf("turn %d does not extend the one before, and nothing was announced", at+1)
					}
					if size += chat.Tokens(parse(t, log.Format, sent.Messages[len(last):])); frame+size > status.Limit {
						t.Fatalf("turn %d has %d tokens, and the limit is %d", at+1, frame+size, status.Limit)
					}
					checkValid(t, log.Format, sent.Messages, len(last))
					last = sent.Messages
				}
			})
		})
	}
}

// checkValid judges a context whose first `known` messages have passed before. Only the exchange that was
// last then, and what came since, is read again, so that the test's time is linear in the history.
func checkValid(t *testing.T, format wire.Format, messages []json.RawMessage, known int) {
	t.Helper()
	isReply := func(at int) bool { return parse(t, format, messages[at:at+1])[0].Role == chat.Assistant }
	from := max(known-1, 0)
	for from > 0 && (!isReply(from) || isReply(from-1)) {
		from--
	}
	if from > 0 {
		messages = append([]json.RawMessage{format.UserText("Go on.").Raw}, messages[from:]...)
	}
	body, err := json.Marshal(map[string]any{format.HistoryField(): messages})
	if faults := llmtest.Faults(string(format), body); err != nil || len(faults) > 0 {
		t.Fatalf("a provider would reject the context, from message %d on: %v %v", from, faults, err)
	}
}

var handlePattern = regexp.MustCompile(`\bm(\d+)\b`)

func TestEveryHandleInACondensedContextResolvesToItsOriginal(t *testing.T) {
	eachConversation(t, func(t *testing.T, path string, log *logs.Log) {
		sidecar := rpctest.Start(t, rpctest.Options{})
		rpctest.Call[report.Status](sidecar, "task/import", rpctest.Object{"taskId": "task", "path": path})
		rpctest.Call[report.Condensation](sidecar, "context/condense", session.CondenseParams{TaskID: "task", Target: 12_000})
		originals := parse(t, log.Format, log.Messages)
		// What looks like a handle in the conversation itself is none of ours, unless it names a message.
		quoted := map[string]bool{}
		for _, original := range originals {
			for _, word := range handlePattern.FindAllString(original.Plain(), -1) {
				quoted[word] = true
			}
		}
		handles := map[string]bool{}
		for _, message := range parse(t, log.Format, rpctest.Call[session.Context](sidecar, "context/prepare", rpctest.Object{"taskId": "task"}).Messages) {
			for _, handle := range handlePattern.FindAllString(message.Plain(), -1) {
				handles[handle] = true
			}
		}
		if len(handles) < 3 {
			t.Fatalf("the context has only the handles %v", handles)
		}
		for handle := range handles {
			number, _ := strconv.Atoi(strings.TrimPrefix(handle, "m"))
			if quoted[handle] && (number < 1 || number > len(originals) || handle[1] == '0') {
				continue
			}
			page := rpctest.Call[recall.Page](sidecar, "task/read", rpctest.Object{"handle": "task/" + handle, "limit": wire.MaxMessageBytes})
			if want := agent.ReaderFor(log.Agent).Read(originals[number-1]).Plain(); page.Text != want {
				t.Errorf("%s reads %.80q, and the original is %.80q", handle, page.Text, want)
			}
		}
	})
}
