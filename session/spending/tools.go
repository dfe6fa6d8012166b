package spending

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"
	"time"

	"condenser/condense"
	"condenser/internal/agent"
	"condenser/internal/agent/logs"
	"condenser/internal/chat"
	"condenser/session/archive"
)

const (
	// mostTasks bounds the stored tasks that are read, the newest first. patience is the wait for one that is being written.
	mostTasks = 200
	patience  = 200 * time.Millisecond
)

// toolUse is what an agent has offered its model, in so many tasks, and what the model has called in any.
type toolUse struct {
	tasks   int
	offered map[string]int
	used    map[string]bool
}

// toolUses are by agent.
type toolUses map[string]*toolUse

func (t toolUses) add(name string, offered map[string]int, used map[string]bool) {
	if t[name] == nil {
		t[name] = &toolUse{offered: map[string]int{}, used: map[string]bool{}}
	}
	if len(offered) > 0 {
		t[name].tasks++
	}
	maps.Copy(t[name].offered, offered)
	maps.Copy(t[name].used, used)
}

func toolsOf(ctx context.Context, bills []*logs.Bill, dataDir string) toolUses {
	uses := toolUses{}
	for _, bill := range bills {
		uses.add(bill.Agent, bill.Tools, bill.Used)
	}
	if dataDir == "" {
		return uses
	}
	files, _ := archive.Folder(dataDir).Files() // the logs' report stands without them
	changed := map[archive.File]time.Time{}
	for _, file := range files {
		_, changed[file] = file.Stat()
	}
	slices.SortFunc(files, func(a, b archive.File) int { return changed[b].Compare(changed[a]) })
	for _, file := range files[:min(len(files), mostTasks)] {
		uses.addTask(ctx, file)
	}
	return uses
}

// addTask passes over a file that is locked, damaged or of an older format, and leaves it as it is.
func (t toolUses) addTask(ctx context.Context, file archive.File) {
	snapshot, _ := file.LookUnmigrated(patience, nil)
	if snapshot == nil || ctx.Err() != nil {
		return
	}
	preamble, err := snapshot.Preamble()
	if err != nil || preamble.Tools == nil {
		return
	}
	var replies []int
	for number := 1; number <= snapshot.NodeCount(); number++ {
		if snapshot.Node(number).Role == chat.Assistant {
			replies = append(replies, number)
		}
	}
	used := map[string]bool{}
	err = snapshot.Scan(ctx, replies, func(reply condense.Entry) {
		for _, part := range reply.Parts {
			if part.Kind == chat.Call {
				used[strings.Clone(part.Tool)] = true
			}
		}
	})
	// A request that was never answered, such as one for a title, shows nothing of what is used.
	if err == nil && len(replies) > 0 {
		t.add(agent.Identify(preamble.System, snapshot.Summary().Agent), logs.ToolSizes(string(preamble.Tools)), used)
	}
}

// unseenAgents are those of which no task's tools are known.
func (t toolUses) unseenAgents() []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(t)), func(name string) bool { return name == "" || t[name].tasks > 0 })
}

// wasUsed allows that a task whose agent is unknown may be any agent's.
func (t toolUses) wasUsed(tool, by string) bool {
	for name, use := range t {
		if use.used[tool] && (name == by || name == "" || by == "") {
			return true
		}
	}
	return false
}

func (t toolUses) unused() []UnusedTools {
	all := []UnusedTools{}
	for name, use := range t {
		own := UnusedTools{Agent: cmp.Or(name, "an unknown agent"), Tasks: use.tasks, Offered: len(use.offered)}
		for tool, tokens := range use.offered {
			if !t.wasUsed(tool, name) {
				own.Tools, own.Tokens = append(own.Tools, Tool{tool, tokens}), own.Tokens+tokens
			}
		}
		slices.SortFunc(own.Tools, func(a, b Tool) int { return cmp.Or(b.Tokens-a.Tokens, cmp.Compare(a.Name, b.Name)) })
		if len(own.Tools) > 0 {
			all = append(all, own)
		}
	}
	slices.SortFunc(all, func(a, b UnusedTools) int { return cmp.Or(b.Tokens-a.Tokens, cmp.Compare(a.Agent, b.Agent)) })
	return all
}
