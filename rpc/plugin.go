package rpc

import (
	"context"

	"condenser/session"
)

// This file has the plugin/* methods, for an agent that keeps its own context. slash.go has plugin/command.

func (s *server) follow(ctx context.Context, p session.Conversation) (any, error) {
	s.takeCommands()
	return s.tasks.Follow(ctx, p)
}

func (s *server) compact(ctx context.Context, p session.CompactParams) (any, error) {
	return s.tasks.Compact(ctx, p)
}

func (s *server) prompt(ctx context.Context, p session.PromptParams) (any, error) {
	return s.tasks.Prompt(ctx, p)
}
