package match

import (
	"log/slog"
	"slices"
	"strings"
	"time"

	"condenser/internal/chat"
	"condenser/session/archive"
)

const (
	// recentTasks is how far back in the folder a history without an id is looked for.
	recentTasks = 200
	// A locked file is awaited for ownPatience under the request's own id. Without one it is probably a stranger's.
	ownPatience      = 10 * time.Second
	strangerPatience = 500 * time.Millisecond
)

// readStored learns of the tasks from earlier runs and other processes. One that can't be read is not found.
// It holds the Matcher's mutex only between reads.
func (m *Matcher) readStored(r *lookup) {
	deadline := time.Now().Add(strangerPatience)
	if r.ID != "" {
		deadline = time.Now().Add(ownPatience)
	}
	// No request should pay for migrating every task of an earlier format.
	mayBeOwn := func(openings []archive.Node) bool {
		return r.ID != "" || slices.ContainsFunc(openings, func(n archive.Node) bool { return r.chain.identities()[chat.Identity(n.Identity)] })
	}
	for _, file := range m.unknownFiles(r.scope) {
		stored, err := file.LookUnmigrated(max(time.Until(deadline), time.Millisecond), mayBeOwn)
		if err == nil && stored != nil && stored.Summary().Source == archive.GatewaySource {
			var preamble archive.Preamble
			if preamble, err = stored.Preamble(); err == nil {
				m.rememberStored(knownFrom(stored, preamble))
			}
		}
		if err != nil {
			slog.Debug("a stored task was not read for matching", "task", file.IDStart(), "error", err)
		}
	}
}

func (m *Matcher) rememberStored(task *knownTask) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.known[task.id] == nil {
		m.remember(task)
	}
}

// unknownFiles lists the scope's recent files that the Matcher has not read.
func (m *Matcher) unknownFiles(scope string) []archive.File {
	files, err := m.folder.Files()
	if err != nil {
		slog.Debug("the folder was not read for matching", "error", err)
	}
	files = slices.DeleteFunc(files, func(file archive.File) bool { return !isIn(scope, file.IDStart()) })
	changed := map[archive.File]time.Time{}
	for _, file := range files {
		_, changed[file] = file.Stat()
	}
	slices.SortFunc(files, func(a, b archive.File) int { return changed[b].Compare(changed[a]) })

	m.mu.Lock()
	defer m.mu.Unlock()
	return slices.DeleteFunc(files[:min(len(files), recentTasks)], func(file archive.File) bool { return m.known[file.IDStart()] != nil })
}

func isIn(scope, taskID string) bool { return taskID[:strings.LastIndex(taskID, "-")+1] == scope }

// linksOf is indexed by node. A message that was handed over is another conversation's, and has a zero link.
func linksOf(stored *archive.Snapshot) []link {
	links := make([]link, stored.NodeCount()+1)
	for number := 1; number < len(links); number++ {
		if n := stored.PresentNode(number); n.Origin == nil {
			links[number] = links[n.Parent].then(fingerprintOfNode(*n))
		}
	}
	return links
}

func knownFrom(stored *archive.Snapshot, preamble archive.Preamble) *knownTask {
	about := stored.Summary()
	task := newKnownTask(about.TaskID, about.Format, Origin{about.Folder, about.Agent})
	links := linksOf(stored)
	for number, l := range links {
		if l.hash != 0 {
			task.links[l.hash] = task.links[l.hash] || stored.PresentNode(number).EndsRequest
		}
	}
	for _, number := range stored.Branch() {
		if !stored.PresentNode(number).Skippable {
			task.head = append(task.head, links[number])
		}
	}
	task.latest, task.tools, task.usedAt, task.trail = task.head, hashTools(preamble.Tools), about.UpdatedAt, stored.Trail()
	return task
}
