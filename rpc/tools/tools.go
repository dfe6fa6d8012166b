// Package tools implements the recall tools, search and read, that an agent calls through MCP, JSON-RPC or its shell.
// It decides which task a call may access, and formats the result for a model.
//
// tools.json is the tools' only definition: the OpenClaw plugin bundles it, and the VS Code manifest is generated from it.
// A call reads one task, and never an abandoned branch. No tool lists or changes tasks. The package has no state and no locks.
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
	// Within lists the only tasks that the caller may access. Empty allows all.
	Within []string
	// NoTickets says that its history is archived only after each turn, which is too late for a ticket.
	NoTickets bool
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

// InTask returns an Agent that may access only one task, and need not name it.
func InTask(tasks *session.Manager, taskID string) Agent {
	return Agent{Tasks: tasks, Own: taskID, Within: []string{taskID}}
}

// resolveTask returns the task for a call's taskId argument, which may be empty or a ticket.
func (a Agent) resolveTask(ctx context.Context, named string) (string, error) {
	switch {
	case named == "" && a.Own == "" && a.NoTickets:
		return "", errors.New("no task is named: call again with the taskId in <condensed_history>. If you have no such message, nothing has been condensed")
	case named == "" && a.Own == "":
		return "", newTicketError()
	case named == "":
		return a.Own, nil
	case IsTicket(named) && a.Own == "":
		return a.taskForTicket(ctx, named)
	case a.mayAccess(named):
		return named, nil
	case len(a.Within) == 1 && a.Own != "":
		return "", fmt.Errorf("only task %q can be recalled here: leave the task out", a.Own)
	}
	return "", fmt.Errorf("task %q is none of this run's, so it can't be recalled here: leave the task out", named)
}

func (a Agent) mayAccess(taskID string) bool {
	return len(a.Within) == 0 || slices.Contains(a.Within, taskID)
}

// Search implements condenser_search.
func (a Agent) Search(ctx context.Context, arguments Arguments) (Result, error) {
	taskID, err := a.resolveTask(ctx, arguments.TaskID)
	if err != nil {
		return Result{}, err
	}
	found, err := a.Tasks.Search(ctx, recall.SearchParams{
		TaskID: taskID, Query: arguments.Query, Author: arguments.Author, Tool: arguments.Tool, Range: arguments.Range,
		Limit: min(cmp.Or(max(arguments.Limit, 0), defaultHits), maxHits),
	})
	return Result{HitsText(found.Hits), found}, err
}

// Read implements condenser_read.
func (a Agent) Read(ctx context.Context, arguments Arguments) (Result, error) {
	named, _ := recall.SplitHandle("", arguments.Handle)
	taskID, err := a.resolveTask(ctx, cmp.Or(arguments.TaskID, named))
	if err != nil {
		return Result{}, err
	}
	page, err := a.Tasks.Read(ctx, recall.ReadParams{
		TaskID: taskID, Handle: arguments.Handle, Query: arguments.Query, Offset: arguments.Offset, Limit: min(arguments.Limit, maxPageLength),
	})
	return Result{pageText(taskID, page), page}, err
}
