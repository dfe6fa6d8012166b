package rpc

import (
	"context"

	"condenser/session/hosting"
)

// This file has the plugin/* methods, for an agent that keeps its own context. slash.go has plugin/command.

func (s *server) follow(ctx context.Context, p hosting.Conversation) (any, error) {
	s.takeCommands()
	return s.plugins.Follow(ctx, p)
}

func (s *server) compact(ctx context.Context, p hosting.CompactParams) (any, error) {
	return s.plugins.Compact(ctx, p)
}

func (s *server) prompt(ctx context.Context, p hosting.PromptParams) (any, error) {
	return s.plugins.Prompt(ctx, p)
}
