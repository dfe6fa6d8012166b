package session

import (
	"cmp"
	"context"
	"slices"

	"condenser/condense"
	"condenser/internal/chat"
	"condenser/session/store"
)

// mostDepartures bounds the head. A branch that was left longer ago gets its newest condensation back, unless that was lifted.
const mostDepartures = 50

// Branch is a run of messages that a rewind or an edit left behind.
type Branch struct {
	// Handle is its last message, and names it. It holds Messages of its own, from First on.
	Handle   string `json:"handle"`
	First    string `json:"first"`
	Messages int    `json:"messages"`
	// After is the message that it follows. It is empty for a branch from the very start.
	After string `json:"after,omitempty"`
	// Length is the history's, after a return to it.
	Length  int    `json:"length"`
	Preview string `json:"preview"`
}

// abandonedRuns divides the nodes outside the task's past into branches, the newest first.
func (t *task) abandonedRuns() (runs [][]int) {
	taken := make([]bool, len(t.nodes)+1)
	taken[0] = true
	for _, number := range t.past() {
		taken[number] = true
	}
	for tip := len(t.nodes); tip > 0; tip-- {
		var run []int
		for at := tip; !taken[at]; at = t.node(at).Parent {
			taken[at], run = true, append(run, at)
		}
		if len(run) > 0 {
			slices.Reverse(run)
			runs = append(runs, run)
		}
	}
	return runs
}

// depths is the history's length at each node, by number.
func (t *task) depths() []int {
	depths := make([]int, len(t.nodes)+1)
	for number := 1; number <= len(t.nodes); number++ {
		depths[number] = depths[t.node(number).Parent] + 1
	}
	return depths
}

func (t *task) branches(ctx context.Context, runs [][]int) ([]Branch, error) {
	depths := t.depths()
	branches, firsts := make([]Branch, len(runs)), make([]int, len(runs))
	for i, run := range runs {
		first, tip := run[0], run[len(run)-1]
		branches[i] = Branch{Handle: messageHandle(tip), First: messageHandle(first), Messages: len(run), Length: depths[tip]}
		if parent := t.node(first).Parent; parent != 0 {
			branches[i].After = messageHandle(parent)
		}
		firsts[i] = first
	}
	at := 0
	err := t.scanUntilCancelled(ctx, firsts, func(entry condense.Entry) {
		branches[at].Preview = preview(entry)
		at++
	})
	return branches, err
}

func preview(entry condense.Entry) string {
	return excerpt(cmp.Or(entry.Said(chat.Human), entry.Plain()), previewLength)
}

// Branches lists a task's abandoned branches, the newest first.
func (m *Manager) Branches(ctx context.Context, taskID string) ([]Branch, error) {
	return viewing(ctx, m, taskID, func(t *task) ([]Branch, error) {
		isVersion := func(run []int) bool { return t.node(run[0]).Revises != 0 }
		return t.branches(ctx, slices.DeleteFunc(t.abandonedRuns(), isVersion))
	})
}

// noteDeparture remembers the condensation in force, which a rewind is about to lift.
func (t *task) noteDeparture() {
	others := slices.DeleteFunc(t.head.Departures, func(d departure) bool { return d.Tip == t.head.Tip })
	t.head.Departures = others[max(0, len(others)+1-mostDepartures):]
	t.head.Departures = append(t.head.Departures, departure{Tip: t.head.Tip, Record: t.head.Active})
}

// RewindTo makes the history end in a message of any branch. At the end of an abandoned one, that undoes the rewind.
func (m *Manager) RewindTo(taskID, handle string) (Status, error) {
	return m.change(taskID, func(t *task, _ *store.Tx) error {
		tip := handleNumber(handle, "m")
		if tip == 0 || tip > len(t.nodes) {
			return t.unknownHandle(handle, true)
		}
		if revised := t.node(tip).Revises; revised != 0 {
			t.setVersion(revised, tip)
			tip = revised
		}
		t.noteDeparture()
		from := t.head.Tip
		t.moveTo(tip)
		t.noteRewind(from)
		t.liftTo(t.recordOnReturn())
		t.head.Held, t.head.Retries, t.head.Served = false, 0, nil
		return nil
	})
}

// recordOnReturn is the condensation that was in force when the history last ended here, as far as that is known.
func (t *task) recordOnReturn() int {
	number := len(t.records)
	for number > 0 && (slices.Contains(t.head.Undone, number) || !t.holds(t.record(number).Tip)) {
		number--
	}
	for _, left := range t.head.Departures {
		if left.Tip == t.head.Tip {
			return left.Record
		}
	}
	return number
}
