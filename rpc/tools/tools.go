// Package tools implements the recall tools, search and read, that an agent calls through MCP, JSON-RPC or its shell.
// It decides which task a call may access, and formats the result for a model.
//
// tools.json is the tools' only definition: the OpenClaw plugin bundles it, and the VS Code manifest is generated from it.
// A call reads the caller's task and, with projectMemory on, its project's others. It never reads an abandoned branch.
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

// Agent is a caller of the tools, with the tasks that it may access.
type Agent struct {
	Tasks *session.Manager
	// Own is the caller's task, if that is known. Otherwise a call must name a task or a ticket.
	Own string
	// Within lists the only tasks that may be the caller's own. Empty allows all.
	Within []string
	// Folder is where the caller seems to work, if that is known.
	Folder string
	// InPlugin says that it surely works there, and that its history is archived only after each turn, which is too late for a ticket.
	InPlugin bool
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
	return Agent{Tasks: tasks, Own: taskID, Within: []string{taskID}}
}

// Search implements condenser_search.
func (a Agent) Search(ctx context.Context, arguments Arguments) (Result, error) {
	reach, err := a.reach(ctx, arguments.TaskID, "")
	if err != nil {
		return Result{}, err
	}
	found, err := a.Tasks.Recall.SearchWithin(ctx, recall.SearchParams{
		Query: arguments.Query, Author: arguments.Author, Tool: arguments.Tool, Range: arguments.Range,
		Limit: min(cmp.Or(max(arguments.Limit, 0), defaultHits), maxHits),
	}, reach)
	text := HitsText(found.Hits, sharedOrigin)
	if slices.ContainsFunc(found.Hits, func(hit recall.Hit) bool { return hit.Shared }) {
		text = recall.Enclose(text)
	}
	return Result{text, found}, err
}

// Read implements condenser_read.
func (a Agent) Read(ctx context.Context, arguments Arguments) (Result, error) {
	inHandle, handle := recall.SplitHandle("", arguments.Handle)
	reach, err := a.reach(ctx, arguments.TaskID, inHandle)
	if err != nil {
		return Result{}, err
	}
	params := recall.ReadParams{
		TaskID: reach.Own, Handle: arguments.Handle, Query: arguments.Query, Offset: arguments.Offset, Limit: min(arguments.Limit, maxPageLength),
	}
	switch {
	case reach.Other != "":
		params.Handle = handle
		page, err := a.Tasks.Recall.ReadShared(ctx, params, reach)
		result := pageResult(reach.Other, page)
		result.Text = recall.Enclose(result.Text)
		return result, err
	case reach.Own == "":
		return Result{}, errors.New("the handle names no task: write it as a search gives it, such as task/m12")
	}
	page, err := a.Tasks.Recall.Read(ctx, params)
	return pageResult(reach.Own, page), err
}
