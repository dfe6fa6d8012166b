package archive

import (
	"bytes"
	"os"
	"path/filepath"
	"slices"
	"time"

	"condenser/internal/chat"
)

// What derives from a private task is private too: its sub-agents, the tasks that it was handed to, and its forks.
// Few agents say that a session is a fork, so a fork is known by its messages.

// privacyPatience is how long the file of a task is waited for that another may be a fork of.
const privacyPatience = time.Second

// derivesFrom reports whether a task is another's sub-agent, was handed its past, or holds one of its exchanges.
// With onlyIfLater, the original of a fork doesn't count. It is the one that got their last shared exchange after its first history.
func (s *Snapshot) derivesFrom(source *Snapshot, onlyIfLater bool) bool {
	id := source.ID()
	if s.head.Summary.Parent == id || slices.ContainsFunc(s.nodes, func(n Node) bool { return n.Origin != nil && n.Origin.TaskID == id }) {
		return true
	}
	shared := s.lastSharedWith(source)
	isOriginal := s.head.Restored == nil && slices.ContainsFunc(s.nodes[:max(shared-1, 0)], func(n Node) bool { return n.EndsRequest })
	return shared != 0 && (!onlyIfLater || !isOriginal)
}

// lastSharedWith is the last reply or result that another task has too, after the same message, or 0.
// Apart from a task's first exchange, a short one may be alike by chance. So may any that calls no tool, once the two have gone
// different ways: agents have stock exchanges, such as on resuming a session.
func (s *Snapshot) lastSharedWith(source *Snapshot) (shared int) {
	type exchange struct{ asked, answer string }
	exchanges, messages, isGateways := map[exchange]bool{}, map[string]bool{}, source.head.Summary.Source == GatewaySource
	for at, n := range source.nodes {
		if n.Origin != nil {
			continue // it was handed over, so the earlier task and its other heirs have it too
		}
		messages[string(n.Identity)] = true
		// The replies that an agent makes up as examples are the same in all its conversations. They answered no request, and call no tool.
		if !isGateways || at >= longestOpening || (n.Parent != 0 && source.Node(n.Parent).EndsRequest) || n.Results != nil {
			exchanges[exchange{string(source.identityOf(n.Parent)), string(n.Identity)}] = true
		}
	}
	// A gateway has yet to store the reply to the last request, so that one is known by the message before it.
	isLastRequest := func(asked *Node) bool {
		return isGateways && source.Tip() != 0 && bytes.Equal(asked.Identity, source.identityOf(source.Tip())) &&
			bytes.Equal(s.identityOf(asked.Parent), source.identityOf(source.Node(source.Tip()).Parent))
	}
	isFirst, hasDiverged := true, make([]bool, len(s.nodes)+1)
	for at, n := range s.nodes {
		hasDiverged[at+1] = hasDiverged[n.Parent] || (n.Role == chat.Assistant && !n.Skippable && !messages[string(n.Identity)])
		if n.Parent == 0 || (n.Role != chat.Assistant && n.Results == nil) {
			continue
		}
		asked := s.Node(n.Parent)
		isKnown := exchanges[exchange{string(asked.Identity), string(n.Identity)}] || isLastRequest(asked)
		isDistinct := asked.Size.Total()+n.Size.Total() >= leastDistinct && (n.Results != nil || !hasDiverged[n.Parent])
		if isKnown && (isFirst || isDistinct) {
			shared = at + 1
		}
		isFirst = false
	}
	return shared
}

// inheritPrivacy runs in the transaction that gives a task its parent, a hand-over or its first messages, so that none of that is ever shared.
// The user may share the task afterwards.
func (c *Change) inheritPrivacy() {
	before, s := c.Before(), c.next
	isFirst := len(before.nodes) == 0 && len(s.nodes) > 0 && s.head.Summary.Parent == ""
	isJoined := s.head.Summary.Parent != before.head.Summary.Parent || len(s.head.Handovers) > len(before.head.Handovers)
	if about := c.Summary(); !about.Private && (isJoined || isFirst) {
		about.Private = c.task.folder.hasPrivateSource(s)
	}
}

func (f Folder) hasPrivateSource(task *Snapshot) bool {
	about := task.head.Summary
	isPrivate := func(taskID string) bool { return taskID != "" && taskID != about.TaskID && f.Peek(taskID).Private }
	if isPrivate(about.Parent) || isPrivate(about.From) {
		return true
	}
	// Most tasks begin with a request alone, and so are no fork.
	if !slices.ContainsFunc(task.nodes, func(n Node) bool { return n.Role == chat.Assistant }) {
		return false
	}
	marks, _ := os.ReadDir(f.privateFolder()) // there is none until a task is made private
	return slices.ContainsFunc(marks, func(mark os.DirEntry) bool {
		file := File{f.tasks().Named(mark.Name())}
		if file == f.File(task.ID()) {
			return false
		}
		source, _ := file.LookUnmigrated(privacyPatience, nil) // one that can't be read is not known to be private
		return source != nil && source.head.Summary.Private && task.derivesFrom(source, false)
	})
}

// Derived lists a task's sub-agents, its forks and the tasks that it was handed to, and theirs in turn.
func (f Folder) Derived(taskID string) (derived []Summary, err error) {
	files, err := f.Files()
	var family, others []*Snapshot
	for _, file := range files {
		// A task that can't be read shares nothing either.
		if task, _ := file.LookUnmigrated(privacyPatience, nil); task != nil && task.ID() == taskID {
			family = append(family, task)
		} else if task != nil {
			others = append(others, task)
		}
	}
	for ; len(family) > 0; family = family[1:] {
		others = slices.DeleteFunc(others, func(task *Snapshot) bool {
			isDerived := task.derivesFrom(family[0], true)
			if isDerived {
				family, derived = append(family, task), append(derived, task.Summary())
			}
			return isDerived
		})
	}
	return derived, err
}

// privateFolder has an empty file for each task that is or was private, so that a new task need not look at all the others.
func (f Folder) privateFolder() string { return filepath.Join(string(f), "private") }

func (t *Task) privateMark() string {
	return filepath.Join(t.folder.privateFolder(), filepath.Base(string(t.file.File)))
}

// markIfPrivate is tried at each change, so a mark that a full disk refuses is made later.
func (t *Task) markIfPrivate(about Summary) {
	if about.Private && os.MkdirAll(t.folder.privateFolder(), 0o700) == nil {
		_ = os.WriteFile(t.privateMark(), nil, 0o600)
	}
}
