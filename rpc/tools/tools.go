// Package tools implements the recall tools, search and read, that an agent calls through MCP, JSON-RPC or its shell.
// It formats their results for a model. Package recall decides which tasks a call may reach.
//
// tools.json is the tools' only definition: the OpenClaw plugin bundles it, and the VS Code manifest is generated from it.
// No tool lists or changes tasks. The package has no state and no locks.
package tools

import (
	"cmp"
	"context"
	_ "embed"
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	"condenser/internal/chat"
	"condenser/session"
	"condenser/session/recall"
)

const (
	defaultHits = 6
	// maxHits and maxPageLength keep one result from filling the context window again.
	maxHits       = 50
	maxPageLength = 40_000
)

//go:embed tools.json
var definitions []byte

// Tool is one tool's definition.
type Tool struct {
	Name        string          `json:"name"`
	Title       string          `json:"title"`
	Description string          `json:"description"`
	InputSchema json.RawMessage `json:"inputSchema"`
}

// Definitions returns every tool.
func Definitions() (all []Tool) {
	if err := json.Unmarshal(definitions, &all); err != nil {
		panic(err) // the file is embedded, so this is a bug
	}
	return all
}

// Arguments holds the arguments of both tools.
type Arguments struct {
	TaskID string      `json:"taskId"`
	Query  string      `json:"query"`
	Author chat.Author `json:"author"`
	Tool   string      `json:"tool"`
	Range  string      `json:"range"`
	Handle string      `json:"handle"`
	Offset int         `json:"offset"`
	Limit  int         `json:"limit"`
}

// Result is a tool's answer, as text for a model and as the data behind that.
type Result struct {
	Text string `json:"text"`
	Data any    `json:"data"`
}

// Agent is a caller of the tools.
type Agent struct {
	Tasks *session.Manager
	recall.Caller
}

// Call runs a tool by its name.
func (a Agent) Call(ctx context.Context, name string, input json.RawMessage) (Result, error) {
	var arguments Arguments
	if err := json.Unmarshal(input, &arguments); err != nil && len(input) > 0 {
		if wrong, ok := errors.AsType[*json.UnmarshalTypeError](err); ok && wrong.Field != "" {
			return Result{}, fmt.Errorf("%s must not be a JSON %s: see the tool's schema", wrong.Field, wrong.Value)
		}
		return Result{}, errors.New("the arguments must be a JSON object: see the tool's schema")
	}
	switch name {
	case recall.SearchTool:
		return a.Search(ctx, arguments)
	case recall.ReadTool:
		return a.Read(ctx, arguments)
	}
	return Result{}, fmt.Errorf("there is no tool %q: call %s or %s", name, recall.SearchTool, recall.ReadTool)
}

// InTask returns an Agent that has one task, and need not name it.
func InTask(tasks *session.Manager, taskID string) Agent {
	return Agent{Tasks: tasks, Caller: recall.Caller{Own: taskID, Within: []string{taskID}}}
}

// Search implements condenser_search.
func (a Agent) Search(ctx context.Context, arguments Arguments) (Result, error) {
	hits, err := a.Tasks.Recall.SearchFor(ctx, a.Caller, recall.SearchParams{
		TaskID: arguments.TaskID, Query: arguments.Query, Author: arguments.Author, Tool: arguments.Tool, Range: arguments.Range,
		Limit: min(cmp.Or(max(arguments.Limit, 0), defaultHits), maxHits),
	})
	text := HitsText(hits, sharedOrigin)
	if slices.ContainsFunc(hits, func(hit recall.Hit) bool { return hit.Shared }) {
		text = recall.Enclose(text)
	}
	return Result{text, recall.Found{Hits: hits}}, err
}

// Read implements condenser_read.
func (a Agent) Read(ctx context.Context, arguments Arguments) (Result, error) {
	taskID, page, err := a.Tasks.Recall.ReadFor(ctx, a.Caller, recall.ReadParams{
		TaskID: arguments.TaskID, Handle: arguments.Handle, Query: arguments.Query, Offset: arguments.Offset, Limit: min(arguments.Limit, maxPageLength),
	})
	return pageResult(taskID, page), err
}
