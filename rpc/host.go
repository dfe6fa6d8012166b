package rpc

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"

	"go.lsp.dev/jsonrpc2"
	"go.lsp.dev/protocol"

	"condenser/internal/llm"
	"condenser/internal/wire"
)

// accessParams is what a client offers for summaries. What it leaves out stays as it was.
type accessParams struct {
	HostModel     json.RawMessage `json:"hostModel"`
	SummarizerKey *string         `json:"summarizerKey"`
}

func (s *server) configureAccess(_ context.Context, params accessParams) (any, error) {
	if params.HostModel != nil {
		s.access.HostModel = nil
		if err := json.Unmarshal(params.HostModel, &s.access.HostModel); err != nil {
			return nil, jsonrpc2.NewError(jsonrpc2.InvalidParams, "hostModel must be null or {id, contextWindow?, maxOutputTokens?}")
		}
	}
	if params.SummarizerKey != nil {
		s.access.Key, s.access.KeyFor = *params.SummarizerKey, s.asked
	}
	s.access.Host = func(taskID string) llm.Client { return hostClient{s.conn, taskID} }
	s.tasks.SetAccess(s.access)
	return nil, nil
}

// hostClient asks the client's own model, through summary/generate.
type hostClient struct {
	conn   jsonrpc2.Conn
	taskID string
}

func (h hostClient) Generate(ctx context.Context, request llm.Request) (llm.Reply, error) {
	var result struct {
		Text  string          `json:"text"`
		Usage json.RawMessage `json:"usage"`
	}
	params := map[string]any{"taskId": h.taskID, "system": request.System, "prompt": request.Prompt, "maxTokens": request.MaxTokens}
	if request.FollowUp != "" {
		params["followUp"] = request.FollowUp
	}
	err := protocol.Call(ctx, h.conn, "summary/generate", params, &result)
	if refusal := (*jsonrpc2.Error)(nil); errors.As(err, &refusal) {
		return llm.Reply{}, errors.New(refusal.Message)
	} else if err != nil {
		return llm.Reply{}, fmt.Errorf("the editor gave no summary: %w", err)
	}
	usage, _ := wire.ParseUsage(result.Usage)
	return llm.Reply{Text: result.Text, Usage: usage}, nil
}

func (s *server) testSummarizer(ctx context.Context, _ noParams) (any, error) {
	return s.tasks.TestSummarizer(ctx)
}

func (s *server) writers(context.Context, noParams) (any, error) {
	return s.tasks.Writers(), nil
}
