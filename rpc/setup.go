package rpc

import (
	"context"

	"condenser/gateway/doctor"
	"condenser/internal/slow"
	"condenser/plugins/install"
)

// This file has the methods that connect an agent, and check the set-up.

type pluginHost struct {
	Command   string `json:"command"`
	Name      string `json:"name"`
	Installed bool   `json:"installed"`
	HasPanel  bool   `json:"hasPanel"`
}

func listAgents(context.Context, noParams) (any, error) {
	var plugins []pluginHost
	for _, host := range install.Hosts {
		plugins = append(plugins, pluginHost{host.Command, host.Name, host.IsOnPath(), host.HasPanel})
	}
	return map[string]any{"agents": doctor.Agents(), "plugins": plugins}, nil
}

type enableParams struct {
	Agent string `json:"agent"`
}

// enableAgent is `condenser enable`, on the sidecar's data folder.
func (s *server) enableAgent(ctx context.Context, p enableParams) (any, error) {
	job, err := install.NewJob(ctx, p.Agent, s.options.DataDir, func(string, ...any) {})
	if err != nil {
		return nil, err
	}
	if err := job.Enable("--data-dir", job.DataDir); err != nil {
		return nil, err
	}
	return doctor.AfterEnabling(job), nil
}

func (s *server) runDoctor(ctx context.Context, _ noParams) (any, error) {
	mistakes := s.reportSettings().Mistakes
	slow.Begin(ctx)
	findings := doctor.Examine(ctx, doctor.Options{Tasks: s.tasks, Mistakes: mistakes})
	return map[string]any{"findings": findings}, nil
}
