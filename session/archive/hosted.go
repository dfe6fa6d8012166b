package archive

import (
	"crypto/sha256"
	"fmt"
	"maps"
	"strings"
)

// A hosted task's agent keeps its own context. The condensation in force is the one that the agent works from,
// or else a newer one that it has yet to be given.

// IsHosted reports whether a plugin follows the task inside its agent.
func (s *Snapshot) IsHosted() bool { return s.head.Hosting.IsHosted }

// IsPending reports whether the agent has yet to be given the condensation in force.
func (s *Snapshot) IsPending() bool { return s.IsHosted() && s.head.Active > s.head.Hosting.Given }

// NoteGiven records that the agent gets the condensation in force as a summary, by which it will be known in the log.
func (c *Change) NoteGiven(summary string) {
	h := &c.next.head
	summaries := map[string]int{} // earlier snapshots share the old map
	maps.Copy(summaries, h.Hosting.Summaries)
	summaries[digestOf(summary)] = h.Active
	h.Hosting.Summaries, h.Hosting.Given = summaries, h.Active
}

// CondensationOf finds the one that an agent's summary stands for on this branch, or gives 0.
func (s *Snapshot) CondensationOf(summary string) int {
	if number := s.head.Hosting.Summaries[digestOf(summary)]; number != 0 && s.Holds(s.Condensation(number).Covers) {
		return number
	}
	return 0
}

// PutInForce makes a condensation, or none, the one that the agent works from.
func (c *Change) PutInForce(number int) {
	if number != c.next.head.Active {
		c.putInForce(number)
	}
}

func digestOf(summary string) string {
	return fmt.Sprintf("%.8x", sha256.Sum256([]byte(strings.TrimSpace(summary))))
}
