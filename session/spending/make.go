package spending

import (
	"context"

	"condenser/internal/agent/logs"
)

// Options say what to report on.
type Options struct {
	// Paths are logs, or folders of them. With none, the logs are those in the agents' usual folders.
	Paths []string
	// DataDir holds the stored tasks, whose tools are known. It need not exist.
	DataDir string
	// Progress, if set, is told how many of the logs' bytes have been read. Its calls never overlap.
	Progress func(done, total int64)
}

// Make reads the logs. One that can't be read is among the report's Problems. It fails only where none can.
func Make(ctx context.Context, options Options) (*Report, error) {
	r := &Report{NoUsage: []string{}, Problems: []Problem{}}
	bills, err := r.read(ctx, options)
	if err != nil {
		return nil, err
	}
	logs.MarkCopies(bills)
	projects, conversations := projectsOf(bills), conversationsOf(bills)
	r.tally(bills, conversations, projects)
	r.Compactions = compactionsOf(conversations, projects)
	r.Estimates = estimate(conversations, r.Total)
	addKept(ctx, r.Estimates, conversations)
	tools := toolsOf(ctx, bills, options.DataDir)
	r.UnusedTools = tools.unused()
	r.Avoidable = r.avoidable()
	r.Notes = r.notes(bills, conversations, tools)
	return r, ctx.Err()
}
