package session

import (
	"context"
	"errors"
)

// StatsOf sums up several tasks, leaving out those that have been deleted.
func (m *Manager) StatsOf(taskIDs []string) (Stats, error) {
	stats := Stats{ByTrigger: map[Trigger]int{}, ByMethod: map[Method]int{}, CacheRebuildDollars: new(0.0), SavedDollars: new(0.0)}
	for _, taskID := range taskIDs {
		_, err := viewing(context.Background(), m, taskID, func(t *task) (any, error) { return nil, t.addTo(&stats) })
		if err != nil && !errors.Is(err, ErrNotFound) {
			return stats, err
		}
	}
	return stats, nil
}
