package session

// Mishaps counts what has gone wrong for a task.
type Mishaps struct {
	// FailedSummaries were made up for by the builtin. Overflows were not recovered from.
	FailedSummaries, Overflows, AgentCompactions int
}

// Mishaps reads none of the history, and so is quick.
func (m *Manager) Mishaps(taskID string) (Mishaps, error) {
	return reading(m, taskID, func(t *task) (Mishaps, error) {
		return Mishaps{t.head.Failures, t.head.Overflows - t.head.Recovered, t.head.AgentCompactions}, nil
	})
}
