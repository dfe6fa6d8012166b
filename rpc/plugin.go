package rpc

import (
	"context"
	"errors"
	"regexp"
	"strings"
	"unicode"

	"condenser/condense/excerpt"
	"condenser/rpc/tools"
	"condenser/session"
	"condenser/session/archive"
	"condenser/session/hosting"
	"condenser/session/projects"
	"condenser/session/recall"
	"condenser/session/report"
	"condenser/session/withdraw"
)

// This file serves the plugins: it follows their conversations, and carries out /condenser, the command that they give their agents.

func (s *server) follow(ctx context.Context, p hosting.Conversation) (any, error) {
	s.takeCommands()
	return s.plugins.Follow(ctx, p)
}

const slashUsage = "Usage: /condenser [status | now FOCUS | pause | resume | pin NOTE or HANDLE | unpin HANDLE | drop HANDLE [WORDS] | undrop HANDLE | erase HANDLE | search WORDS | show HANDLE | from TASK | project | undo]"

type slashParams struct {
	projects.ProjectParams
	Line string `json:"line"`
	// These two are as in a hosting.Conversation, for a task that the command begins.
	Agent string        `json:"agent,omitempty"`
	Model archive.Model `json:"model,omitzero"`
}

func (p slashParams) conversation() hosting.Conversation {
	return hosting.Conversation{TaskID: p.TaskID, Agent: p.Agent, Project: p.Project, Model: p.Model}
}

type slashResult struct {
	Text string `json:"text"`
	// Compact is set if the agent is to compact, and holds the focus.
	Compact *string `json:"compact,omitempty"`
}

func (s *server) slashCommand(ctx context.Context, p slashParams) (any, error) {
	verb, rest := firstWord(p.Line)
	if verb == "now" {
		return slashResult{Text: "Condensing…", Compact: &rest}, nil
	}
	text, err := answerSlash(ctx, s.tasks, p, verb, rest)
	if errors.Is(err, archive.ErrNotFound) {
		text, err = "This conversation has no messages yet. Condenser starts with the first.", nil
	}
	return slashResult{Text: strings.Map(withoutControls, excerpt.Plain(text))}, err
}

func firstWord(line string) (word, rest string) {
	line = strings.TrimSpace(line)
	if end := strings.IndexFunc(line, unicode.IsSpace); end >= 0 {
		return line[:end], strings.TrimSpace(line[end:])
	}
	return line, ""
}

// withoutControls keeps a conversation's text from steering the terminal.
func withoutControls(r rune) rune {
	if unicode.IsControl(r) && r != '\n' && r != '\t' {
		return -1
	}
	return r
}

func answerSlash(ctx context.Context, tasks *session.Manager, p slashParams, verb, rest string) (string, error) {
	taskID := p.TaskID
	// A handle may be typed with its task.
	local := strings.TrimPrefix(rest, taskID+"/")
	agent := tools.InTask(tasks, taskID)
	agent.Folder = p.Project
	switch verb {
	case "", "status":
		return statusText(tasks.Status(taskID))
	case "pause":
		_, err := tasks.SetPaused(taskID, true)
		return "Paused: the agent compacts this conversation as it would alone. Every message is still archived.", err
	case "resume":
		return statusText(tasks.SetPaused(taskID, false))
	case "pin":
		_, handle := recall.SplitHandle(taskID, rest)
		if archive.HandleNumber(handle, "m") == 0 {
			handle = ""
		} else {
			rest = ""
		}
		status, err := tasks.Pin(taskID, handle, rest)
		return "Pinned. It survives every condensation." + status.PictureCaveat() + "\n" + status.PinList(), err
	case "unpin":
		_, err := tasks.Unpin(taskID, rest)
		return "Unpinned " + rest + ".", err
	case "search":
		found, err := agent.Search(ctx, tools.Arguments{Query: rest})
		return strings.ReplaceAll(found.Text, taskID+"/", ""), err
	case "show":
		page, err := agent.Read(ctx, tools.Arguments{Handle: rest})
		if page.Pictures() != nil {
			page.Text += "\n\nTo see its pictures, run: condenser show " + taskID + "/" + local + " --save FOLDER"
		}
		return page.Text, err
	case "from":
		if rest == "" {
			earlier, err := tasks.Handovers.Candidates(p.Project, taskID)
			return report.EarlierTasks(earlier, "/condenser from"), err
		}
		return hosting.HandOver(ctx, tasks, p.conversation(), rest)
	case "project":
		return answerProject(ctx, tasks, p, rest)
	case "drop":
		done, err := tasks.Withdrawals.Drop(ctx, dropParams(taskID, local))
		return done.Message, err
	case "undrop":
		done, err := tasks.Withdrawals.Undrop(ctx, taskID, local)
		return done.Message, err
	case "erase":
		done, err := tasks.Withdrawals.Erase(ctx, taskID, local)
		return done.Message, err
	case "undo":
		return statusText(tasks.Undo(taskID))
	}
	return slashUsage, nil
}

var leadingHandle = regexp.MustCompile(`^(?:[mcp]|ch)\d+(?:\s+|$)`)

// dropParams reads a handle, words from a line, or a handle and then such words.
func dropParams(taskID, typed string) withdraw.DropParams {
	handle := leadingHandle.FindString(typed)
	return withdraw.DropParams{TaskID: taskID, Handle: strings.TrimSpace(handle), Line: strings.Trim(typed[len(handle):], `"`)}
}

func statusText(status report.Status, err error) (string, error) {
	if err != nil {
		return "", err
	}
	return status.Text(), nil
}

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
		others, err := hosting.SetPrivate(tasks, p.conversation(), verb == "private")
		return report.Privacy(where.TaskID, verb == "private", others), err
	}
	return projectUsage, nil
}
