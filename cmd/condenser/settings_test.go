//go:build unix

package main

import (
	"bytes"
	"encoding/json"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"condenser/internal/llm/llmtest"
	"condenser/rpc/rpctest"
	"condenser/session"
	"condenser/session/events"
	"condenser/session/report"
)

// window is an editor's, with the project open.
type window struct {
	*rpctest.Sidecar
	folder string
}

func (d desk) window() window {
	return window{rpctest.Start(d.t, rpctest.Options{DataDir: d.dataDir}), d.project}
}

func (w window) share(user, workspace rpctest.Object) {
	editor := rpctest.Object{"id": "code", "name": "Code"}
	rpctest.Call[any](w.Sidecar, "settings/share", rpctest.Object{"editor": editor, "user": user, "workspace": workspace, "folders": []string{w.folder}})
}

func (w window) taskOf(r *liveRun) rpctest.Object {
	return rpctest.Call[rpctest.Object](w.Sidecar, "task/inTerminal", rpctest.Object{"processId": r.command.Process.Pid})
}

// stalling is a provider that never finishes a summary.
func stalling(t *testing.T) *llmtest.Server {
	return llmtest.New(t, llmtest.Config{Window: runWindow, Respond: func(r llmtest.Request) llmtest.Reply {
		if len(r.Tools) == 0 {
			return llmtest.Reply{Stall: make(chan struct{})}
		}
		return llmtest.Reply{Text: "Done."}
	}})
}

func summaryCalls(provider *llmtest.Server) (numbers []int) {
	for _, request := range provider.Requests() {
		if len(request.Tools) == 0 {
			numbers = append(numbers, request.Number)
		}
	}
	return numbers
}

func awaitSummaryCall(t *testing.T, provider *llmtest.Server) int {
	rpctest.Eventually(t, "a summary to start", func() bool { return len(summaryCalls(provider)) > 0 })
	return summaryCalls(provider)[0]
}

func TestWhatTheUserTurnsOffStopsARunsSummary(t *testing.T) {
	t.Parallel()
	for name, turnOff := range map[string]func(desk){
		"the flag in an editor":    func(d desk) { d.window().share(rpctest.Object{"autoCondenseContext": false}, nil) },
		"the flag in a workspace":  func(d desk) { d.window().share(nil, rpctest.Object{"autoCondenseContext": false}) },
		"the builtin in an editor": func(d desk) { d.window().share(rpctest.Object{"summarizer.provider": "builtin"}, nil) },
		"the flag in config.json": func(d desk) {
			_ = os.WriteFile(filepath.Join(d.dataDir, "config.json"), []byte(`{"autoCondenseContext": false}`), 0o600)
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			d, provider := newDesk(t), stalling(t)
			r := d.runBefore(provider)
			isSummarizing := func() bool { return gjson.Get(d.output("status", "--json"), "summarizing").Bool() }
			for r.work(8); !isSummarizing(); {
				r.work(1)
			}
			call := awaitSummaryCall(t, provider)
			turnOff(d)
			provider.WaitCancelled(call)
			rpctest.Eventually(t, "the job to end", func() bool { return !isSummarizing() })
			r.work(1)
			firstTurn := lastTurn(provider).Number
			r.work(3)
			if calls := summaryCalls(provider); calls[len(calls)-1] > firstTurn {
				t.Errorf("the provider got the summary calls %v", calls)
			}
			isCondensed := strings.Contains(lastTurn(provider).Text, "<condensed_history")
			if isCondensed != strings.Contains(name, "builtin") {
				t.Errorf("condensed: %t, with\n%s", isCondensed, d.output("status"))
			}
		})
	}
}

func TestARunThatIsTurnedOffLeavesAnOverflowToItsAgent(t *testing.T) {
	t.Parallel()
	d, provider := newDesk(t), llmtest.New(t, llmtest.Config{Window: runWindow})
	r := d.runBefore(provider)
	r.work(2)
	d.window().share(rpctest.Object{"autoCondenseContext": false}, nil)
	r.history = append(r.history, rpctest.Object{"role": "assistant", "content": "Done."}, rpctest.Object{"role": "user", "content": strings.Repeat("Check this pump. ", 2000)})
	tools := []rpctest.Object{{"name": "Read", "input_schema": rpctest.Object{"type": "object"}}}
	body, _ := json.Marshal(rpctest.Object{"model": "claude-sonnet-4-5", "max_tokens": 200, "tools": tools, "messages": r.history})
	request, _ := http.NewRequestWithContext(t.Context(), http.MethodPost, r.url+"/v1/messages", bytes.NewReader(body))
	request.Header.Set("Anthropic-Version", "2023-06-01")
	reply, err := http.DefaultClient.Do(request)
	if err != nil {
		t.Fatal(err)
	}
	defer reply.Body.Close()
	if reply.StatusCode != http.StatusBadRequest || !bytes.Equal(lastTurn(provider).Body, body) {
		t.Errorf("status %d, or the request did not go up as it came", reply.StatusCode)
	}
	matches(t, d.output("status"), `off: the agent compacts by itself`, `autoCondenseContext off \(user settings in Code\)`)
	r.end(0)
	matches(t, r.stderr.String(), "auto-condensing is off, by user settings in Code")
}

func TestTheCommandLineShowsEachSourceAndCanForgetAnEditor(t *testing.T) {
	t.Parallel()
	d, provider := newDesk(t), llmtest.New(t, llmtest.Config{Window: runWindow})
	r := d.runBefore(provider)
	r.work(1)
	r.end(0)
	w := d.window()
	w.share(rpctest.Object{"modelWindows": rpctest.Object{"claude-sonnet-4-5": 50_000, "other": 9000}}, rpctest.Object{"thresholdTokens": 20_000})
	w.Stop()
	matches(t, d.output("tasks"), `/50k +on `)
	matches(t, d.output("status"), `lowered from 40k to 20k, by thresholdTokens`, `on \(the default under condenser run\)`, `thresholdTokens 20000 \(workspace settings of \d+\)`)
	matches(t, d.output("settings"), `modelWindows +user settings in Code +\{"claude-sonnet-4-5":50000,"other":9000\}`, "--forget-editors")
	matches(t, d.output("doctor"), `on for terminal agents and plugins \(their default\), and off for other agents`)
	matches(t, d.output("settings", "--forget-editors"), `modelWindows +the default +not set`)
	matches(t, d.output("tasks"), `/8k +on `)
}

func TestAWindowPreviewsAndCancelsATerminalsTaskByItsModel(t *testing.T) {
	t.Parallel()
	d, provider, other := newDesk(t), stalling(t), llmtest.New(t, llmtest.Config{Window: runWindow})
	first, second, w := d.runBefore(provider), d.runBefore(other), d.window()
	first.work(5)
	second.send("Paint the fence.")
	second.work(5)

	task := w.taskOf(second)
	task["inRun"] = true
	matches(t, rpctest.Call[session.Preview](w.Sidecar, "context/preview", task).Narrative, "went as planned")

	task, ended := w.taskOf(first), make(chan error)
	matches(t, rpctest.Call[report.Status](w.Sidecar, "context/status", task).Title, "Survey the pumps")
	go func() {
		ended <- w.Try("context/condense", rpctest.Object{"taskId": task["taskId"], "inRun": true}, nil)
	}()
	call := awaitSummaryCall(t, provider)
	rpctest.Eventually(t, "progress", func() bool { return len(rpctest.Events[any](w.Sidecar, "context/willCondense")) == 1 })
	rpctest.Call[any](w.Sidecar, "context/cancel", task)
	provider.WaitCancelled(call)
	if err := <-ended; err == nil || !rpctest.Events[events.Failed](w.Sidecar, "context/didFail")[0].Cancelled {
		t.Errorf("it ended with %v, or was not told as cancelled", err)
	}
	first.end(0)
	if left := w.taskOf(first)["taskId"]; left != "" {
		t.Errorf("a terminal whose agent has ended has the task %v", left)
	}
}
