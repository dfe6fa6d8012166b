//go:build unix

package main

import (
	"testing"

	"condenser/internal/llm/llmtest"
	"condenser/rpc/rpctest"
	"condenser/session/archive"
	"condenser/session/report"
)

func TestASidecarLeavesASummaryToTheRunThatHasTheKey(t *testing.T) {
	t.Parallel()
	d := newDesk(t)
	d.runBefore(llmtest.New(t, llmtest.Config{Window: runWindow})).work(6)
	sidecar := rpctest.Start(t, rpctest.Options{DataDir: d.dataDir})
	task := rpctest.Call[archive.Listing](sidecar, "task/list", rpctest.Object{}).Tasks[0]
	made := rpctest.Call[report.Condensation](sidecar, "context/condense", rpctest.Object{"taskId": task.TaskID, "inRun": true})
	matches(t, made.Sentence(), "claude-sonnet-4-5 summary")
}
