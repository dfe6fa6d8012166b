package archive

import (
	"reflect"
	"slices"
	"time"

	"condenser/session/archive/internal/store"
)

// Change is one transaction on a task. It is valid only inside the function that Task.Update gives it to.
// Its first failure stays, and fails the whole.
type Change struct {
	task *Task
	tx   *store.Tx
	// next is the snapshot in the making. isStale says that its context must be built again.
	next    *Snapshot
	isStale bool
	// marks caches the data folder's digests of erased messages. It is nil until they are read.
	marks []string
}

// Now is the task with the changes so far. Unlike other snapshots, it moves on with the next.
func (c *Change) Now() *Snapshot {
	if c.isStale {
		c.isStale = false
		c.next.render(c.tx)
	}
	return c.next
}

// Before is the task as the change found it. Its messages can't be read until the change is over.
func (c *Change) Before() *Snapshot { return c.task.last }

// Summary returns the task's summary, for the caller to edit. The counts in it are set when the change is stored.
func (c *Change) Summary() *Summary { return &c.next.head.Summary }

// Meter returns the task's meter, for the caller to edit.
func (c *Change) Meter() *Meter { return &c.next.head.Meter }

// Job returns the summary job's state, for the caller to edit. What it points to must be replaced, and not changed.
func (c *Change) Job() *Job { return &c.next.head.Job }

// Trail returns the task's trail, for the caller to edit.
func (c *Change) Trail() *Trail { return &c.next.head.Trail }

// severalAgents is the profile of a task on which different agents have worked.
const severalAgents = "several"

// NoteProfile records which agent works on the task. An empty name changes nothing.
func (c *Change) NoteProfile(name string) {
	known := c.next.head.Profile
	if name == "" || name == known || known == severalAgents {
		return
	}
	if known != "" {
		name = severalAgents
	}
	c.next.head.Profile, c.isStale = name, true
}

// SetSetup replaces all but the preamble's size, which SetPreamble works out.
func (c *Change) SetSetup(setup Setup) {
	setup.Preamble = c.next.head.Preamble
	c.isStale = c.isStale || setup.Model.ID != c.next.head.Model.ID || setup.Hosting.Hidden != c.next.head.Hosting.Hidden
	c.next.head.Setup = setup
}

// IsChanged reports whether there is anything to store.
func (c *Change) IsChanged() bool {
	return c.next.head.Summary.Revision == 0 || !reflect.DeepEqual(&c.next.head, &c.task.last.head)
}

// SetSizes records the context's size and the window, as the provider counts them. scale turns our count into the provider's.
func (c *Change) SetSizes(tokens, window int, scale func(int) int) {
	s := c.next
	s.head.Summary.Tokens, s.head.Summary.Window = tokens, window
	for number := len(s.nodes); number > len(c.task.last.nodes); number-- {
		s.Node(number).Level = max(tokens, 0)
		tokens -= scale(s.Node(number).Size.Total())
	}
}

// finish writes the head, and all that the change has added to the task's lists.
func (c *Change) finish() {
	s, before := c.Now(), c.Before()
	storeRest(c.tx, store.Nodes, s.nodes, len(before.nodes))
	storeRest(c.tx, store.Records, s.condensations, len(before.condensations))
	storeRest(c.tx, store.Recalls, s.additions, len(before.additions))
	storeRest(c.tx, store.Chapters, s.chapters, len(before.chapters))
	isHandover := func(made *Condensation) bool { return made.Method == MethodHandover }
	summary := &s.head.Summary
	summary.Model, summary.Length, summary.Condensations = s.head.Model.ID, len(s.branch), len(slices.DeleteFunc(s.InForce(), isHandover))
	summary.Revision, summary.UpdatedAt = summary.Revision+1, time.Now().UTC()
	if s.head.Tip != 0 {
		summary.ActiveAt = s.Node(s.head.Tip).At
	}
	s.head.forgetLastReply()
	c.tx.Encode(store.Meta, headKey, s.head)
	s.storedHead = c.tx.Lookup(store.Meta, headKey)
}

func (c *Change) moveTo(tip int) {
	c.next.moveTo(tip)
	c.isStale = true
}
