package match

import (
	"log/slog"
	"slices"
	"time"

	"condenser/internal/agent"
)

// This file finds the task that an agent asks to have summarized, so that the summary leads back to it.

const (
	// summaryTakes is how long after a task's last request a transcript of it, or its compacted history, is expected.
	summaryTakes = 10 * time.Minute
	// mostRetold is how many tasks a transcript is compared with.
	mostRetold = 8
	// A transcript quotes leastRetold of its task's phrases. A compacted history quotes leastSummarized of the
	// summary's within its first summaryReach messages, as agents drop the model's reasoning from it.
	leastRetold     = 0.5
	leastSummarized = 0.25
	summaryReach    = longestOpening + 4
)

// isSummaryRequest tells an agent's request for a summary from a human's, which is short and comes with the task's tools.
func (r *lookup) isSummaryRequest(taskTools uint64) bool {
	if r.Label.Class != agent.Unsaid {
		return r.Label.Class == agent.Compaction
	}
	last := r.chain.last()
	if !last.asksSummary {
		return r.SystemAsksSummary && !r.chain.hasPast()
	}
	toolsChanged := taskTools != 0 && taskTools != r.tools
	// Flattened into text, a history has no message in common with its task.
	return r.Aside || toolsChanged || (last.isLong && r.chain.hasPast())
}

// matchSummaryRequest notes that a compacted history is about to come. It reports false if there is no task to summarize.
func (m *Matcher) matchSummaryRequest(r *lookup, kin kinship) (match Match, settled bool) {
	retold := ""
	if kin <= summarized {
		retold = m.findRetold(r)
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	task, kin := m.closest(r)
	// Where nothing is quoted, only the request's id can say whose summary it asks for.
	if kin <= summarized && (retold != "" || r.ID == "") {
		task = m.known[retold]
	}
	if task == nil && r.ID != "" {
		task = m.lastUsed(r.scope)
	}
	if task == nil {
		return Match{}, !r.chain.hasPast()
	}
	task.askedSummary, task.cause = time.Now(), r.Label.Cause
	slog.Debug("the agent asks for its own summary", "task", task.id, "kinship", kin)
	last, conversation := r.chain.last(), r.chain
	if last.results == "" && len(r.chain) > 1 {
		conversation = r.chain[:len(r.chain)-1]
	}
	match = Match{TaskID: task.id, Use: Aside, Summarizes: true}
	switch {
	case task.id == retold:
		match.Use = Retold
	case kin <= summarized, last.results != "" && !last.asksSummary:
	case r.Label.Class == agent.Compaction && r.Label.Cause != agent.ByUser && len(conversation) < len(task.head) && task.head.contains(conversation, len(conversation)):
		// The agent keeps the rest of the history, and may work on meanwhile.
	default:
		match.Use = SummaryRequest
		task.follow(conversation)
	}
	return match, true
}

// lastUsed returns the scope's task that last took a turn, if that was just now.
func (m *Matcher) lastUsed(scope string) (last *knownTask) {
	since := time.Now().Add(-summaryTakes)
	for _, task := range m.known {
		if isIn(scope, task.id) && task.latest.hasPast() && task.usedAt.After(since) {
			last, since = task, task.usedAt
		}
	}
	return last
}

// findRetold returns the one task whose messages a request quotes best, or "".
func (m *Matcher) findRetold(r *lookup) (taskID string) {
	candidates := m.mayBeRetold(r)
	text, best := "", 0.0
	if len(candidates) > 0 {
		text = r.lettersOf(r.History.Len())
	}
	for _, candidate := range candidates {
		switch quoted := m.retoldShare(candidate, text); {
		case quoted > best && quoted >= leastRetold:
			taskID, best = candidate, quoted
		case quoted == best:
			taskID = ""
		}
	}
	return taskID
}

// mayBeRetold lists the tasks that were used just now or open as the request does, the latest first.
// An agent may leave its id off such a request.
func (m *Matcher) mayBeRetold(r *lookup) (taskIDs []string) {
	m.mu.Lock()
	defer m.mu.Unlock()
	var tasks []*knownTask
	for _, task := range m.known {
		isNear := time.Since(task.usedAt) < summaryTakes || task.shared(r.chain) > 0
		if (r.ID == "" || isIn(r.scope, task.id)) && !task.isForeignTo(r) && task.latest.hasPast() && isNear {
			tasks = append(tasks, task)
		}
	}
	slices.SortFunc(tasks, func(a, b *knownTask) int { return b.usedAt.Compare(a.usedAt) })
	for _, task := range tasks[:min(len(tasks), mostRetold)] {
		taskIDs = append(taskIDs, task.id)
	}
	return taskIDs
}

// NoteSummary is given the reply to a request that Summarizes a task. The history that quotes it continues that task.
// It returns phrases of it, for the task's stored trail.
func (m *Matcher) NoteSummary(taskID, summary string) []string {
	phrases := phrasesOf(summary)
	m.mu.Lock()
	defer m.mu.Unlock()
	if task := m.known[taskID]; task != nil {
		task.trail.Summary = phrases
	}
	return phrases
}

// isSummarizedBy reports whether a history that shares no reply with the task is its compacted form.
func (t *knownTask) isSummarizedBy(r *lookup, shared int) bool {
	// A newcomer that opens as the task did, and has nothing else, is only a task like it.
	if shared == len(r.chain) {
		return false
	}
	if t.trail.Summary != nil && quotedShare(r.opening(), t.trail.Summary) >= leastSummarized {
		return true
	}
	hasSummary := slices.ContainsFunc(r.chain[shared:], func(l link) bool { return l.isSummary })
	// Under an id, a summary that was written need not be quoted.
	isExpected := t.trail.Summary != nil && time.Since(t.askedSummary) < summaryTakes && len(r.chain) < len(t.latest) && t.tools == r.tools
	return r.ID != "" && (r.Label.Cause != agent.UnsaidCause || hasSummary || isExpected)
}
