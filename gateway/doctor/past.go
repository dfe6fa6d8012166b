package doctor

import (
	"cmp"
	"regexp"
	"slices"
	"time"

	"condenser/gateway"
	"condenser/gateway/runs"
	"condenser/session"
)

const (
	// What is older than this has been mended, or has happened again.
	memory      = 7 * 24 * time.Hour
	recentTasks = 20
	// An agent that ends sooner than this with no conversation was only asked for its help or its version.
	shortRun = time.Minute
)

func (e *examination) checkPast(tasks []session.TaskSummary) {
	e.topic = "seen lately"
	before := len(e.findings)
	for _, health := range gateway.List(e.Tasks.DataDir()) {
		if health.Problem != "" {
			e.add(Warning, health.Problem, "The last request to %s failed.", health.Upstream)
		}
	}
	e.checkRuns()
	for _, task := range tasks[:min(len(tasks), recentTasks)] {
		if time.Since(task.UpdatedAt) < memory {
			e.checkTask(task)
		}
	}
	if len(e.findings) == before {
		e.add(OK, "", "Nothing has gone wrong in the last 7 days.")
	}
}

func (e *examination) checkRuns() {
	var told, answered []string
	for _, run := range runs.List(e.Tasks.DataDir()) {
		if time.Since(run.StartedAt) > memory {
			continue
		}
		when := run.Agent + ", " + run.StartedAt.Local().Format("Jan 2 15:04")
		for _, trouble := range run.Troubles {
			if !slices.Contains(told, trouble) {
				told = append(told, trouble)
				what, remedy := cutLastSentence(trouble)
				e.add(Warning, cmp.Or(remedy, "If it happens again, name a file in CONDENSER_DEBUG_LOG for a log of each decision."), "%s: %s", when, what)
			}
		}
		// Only an agent's latest real run says whether it comes through.
		passedBy := run.TurnAt.IsZero() && run.EndedAt.Sub(run.StartedAt) > shortRun
		if passedBy && !slices.Contains(answered, run.Agent) {
			e.add(Warning, "If you did talk to it, it took another way to its model: use an API key, and pass its base URL with --upstream.",
				"%s: no conversation came through Condenser.", when)
		}
		if passedBy || !run.TurnAt.IsZero() {
			answered = append(answered, run.Agent)
		}
	}
}

var sentenceEnd = regexp.MustCompile(`^(.*\.) ([A-Z].*)$`)

// cutLastSentence parts a notice from its last sentence, which holds the remedy.
func cutLastSentence(notice string) (before, last string) {
	if parts := sentenceEnd.FindStringSubmatch(notice); parts != nil {
		return parts[1], parts[2]
	}
	return notice, ""
}

func (e *examination) checkTask(task session.TaskSummary) {
	mishaps, err := e.Tasks.Mishaps(task.TaskID)
	if err != nil {
		return
	}
	if mishaps.AgentCompactions > 0 {
		e.add(Warning, "Start the agent with 'condenser run', or set thresholdTokens below the size at which it compacts. In Roo Code on OpenAI Compatible, set its context size to 1,000,000.",
			"%s: the agent compacted its history by itself (%d in all).", task.TaskID, mishaps.AgentCompactions)
	}
	if mishaps.Overflows > 0 {
		e.add(Warning, "Give the model's real window, with --window or modelWindows.",
			"%s: the provider refused a request as too large, and no smaller one followed (%d in all).", task.TaskID, mishaps.Overflows)
	}
	if mishaps.FailedSummaries > 0 {
		e.add(Warning, "Check the summarizer's key and model, or set summarizer.provider to builtin.",
			"%s: a model's summary failed, and the builtin stood in (%d in all).", task.TaskID, mishaps.FailedSummaries)
	}
	if status, _ := e.Tasks.Status(task.TaskID); status.WindowSource == session.WindowDefault && task.Source == session.GatewaySource {
		e.add(Info, "Give the real one, with --window or modelWindows.", "%s: the window of %s is a guess (%s).", task.TaskID, task.Model, session.Short(status.Window))
	}
}
