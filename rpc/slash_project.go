package rpc

import (
	"context"

	"condenser/session"
	"condenser/session/archive"
	"condenser/session/hosting"
	"condenser/session/projects"
	"condenser/session/report"
)

const projectUsage = "Usage: /condenser project [pin NOTE or HANDLE | unpin HANDLE | private | share]"

// answerProject carries out /condenser project, which works before the conversation has begun.
func answerProject(ctx context.Context, tasks *session.Manager, p slashParams, line string) (string, error) {
	where := p.ProjectParams
	switch verb, rest := firstWord(line); verb {
	case "":
		project, err := tasks.Projects.Show(ctx, where)
		return project.Heading() + "\n" + project.Briefing, err
	case "pin":
		pin := projects.PinParams{ProjectParams: where, Note: rest}
		if archive.HandleNumber(rest, "m")+archive.HandleNumber(rest, "p") != 0 {
			pin.Handle = rest
		}
		project, err := tasks.Projects.Pin(ctx, pin)
		return project.PinList(), err
	case "unpin":
		project, err := tasks.Projects.Unpin(ctx, where, rest)
		return project.PinList(), err
	case "private", "share":
		return report.Privacy(where.TaskID, verb == "private"), hosting.SetPrivate(tasks, p.conversation(), verb == "private")
	}
	return projectUsage, nil
}
