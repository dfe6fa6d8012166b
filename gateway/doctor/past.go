package doctor

import (
	"cmp"
	"context"
	"regexp"
	"slices"
	"time"

	"condenser/gateway"
	"condenser/gateway/runs"
	"condenser/internal/agent"
	"condenser/session"
	"condenser/session/archive"
	"condenser/session/budget"
	"condenser/session/report"
)

const (
	// maxAge is how far back problems are reported. An older one has either been fixed or happened again since.
	maxAge      = 7 * 24 * time.Hour
	recentTasks = 20
	// A run shorter than shortRun with no conversation is assumed to be a call such as --help or --version.
	shortRun = time.Minute
)

// checkPast reports recent problems of gateways, runs and tasks.
func checkPast(tasks *session.Manager, listed []archive.Listed) (found findings) {
	for _, health := range gateway.List(tasks.DataDir()) {
		if health.Silent {
			found.add(Warning, "If the model is not just slow, check its server.", "%s has left a request without a reply for 10 seconds or more.", health.Upstream)
		} else if health.Problem != "" {
			found.add(Warning, health.Problem, "The last request to %s failed.", health.Upstream)
		}
	}
	found.addRuns(tasks.DataDir())
	for _, task := range listed[:min(len(listed), recentTasks)] {
		if time.Since(task.UpdatedAt) < maxAge {
			found.addTask(tasks, task)
		}
	}
	if len(found) == 0 {
		found.add(OK, "", "Nothing has gone wrong in the last 7 days.")
	}
	return found
}

func (found *findings) addRuns(dataDir string) {
	var reported, judgedAgents []string
	for _, run := range runs.List(dataDir) {
		if time.Since(run.StartedAt) > maxAge {
			continue
		}
		when := run.Agent + ", " + run.StartedAt.Local().Format("Jan 2 15:04")
		for _, trouble := range run.Troubles {
			if !slices.Contains(reported, trouble) {
				reported = append(reported, trouble)
				what, remedy := cutLastSentence(trouble)
				found.add(Warning, cmp.Or(remedy, "If it happens again, name a file in CONDENSER_DEBUG_LOG for a log of each decision."), "%s: %s", when, what)
			}
		}
		// Only an agent's latest run, short ones aside, shows whether its requests reach the gateway.
		bypassed := run.TurnAt.IsZero() && run.EndedAt.Sub(run.StartedAt) > shortRun
		if bypassed && !slices.Contains(judgedAgents, run.Agent) {
			found.add(Warning, "If you did talk to it, it took another way to its model: use an API key, and pass its base URL with --upstream.",
				"%s: no conversation came through Condenser.", when)
		}
		if bypassed || !run.TurnAt.IsZero() {
			judgedAgents = append(judgedAgents, run.Agent)
		}
	}
}

var sentenceEnd = regexp.MustCompile(`^(.*\.) ([A-Z].*)$`)

// cutLastSentence splits off a notice's last sentence, which holds the remedy.
func cutLastSentence(notice string) (before, last string) {
	if parts := sentenceEnd.FindStringSubmatch(notice); parts != nil {
		return parts[1], parts[2]
	}
	return notice, ""
}

func (found *findings) addTask(tasks *session.Manager, task archive.Listed) {
	view, err := tasks.View(context.Background(), task.TaskID)
	if err != nil {
		return
	}
	b := view.Budget
	if b.AgentCompactions > 0 && !b.Hosting.AddsOnly {
		// Of the gateway's tasks, only those of `condenser run` have a folder.
		isSetUp := b.Hosting.IsHosted || task.Folder != ""
		found.add(Warning, "To stop that, "+agent.CompactionAdvice(task.Agent, isSetUp)+".",
			"%s: the agent compacted its history by itself (%d in all).", task.TaskID, b.AgentCompactions)
	}
	if b.Overflows > b.Recovered {
		found.add(Warning, "Give the model's real window in the setting modelWindows.",
			"%s: the provider refused a request as too large, and no smaller one followed (%d in all).", task.TaskID, b.Overflows-b.Recovered)
	}
	if view.Job().Failures > 0 {
		found.add(Warning, "Check the summarizer's key and model, or set summarizer.provider to builtin.",
			"%s: a model's summary failed, and the builtin stood in (%d in all).", task.TaskID, view.Job().Failures)
	}
	if b.Window.Source == budget.WindowDefault && task.Source == archive.GatewaySource {
		found.add(Info, "Give the real one in the setting modelWindows.", "%s: the window of %s is a guess (%s).", task.TaskID, task.Model, report.Short(b.Window.Size))
	}
}
