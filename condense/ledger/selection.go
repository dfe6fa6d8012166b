package ledger

import "slices"

// A selection is the entries that a priority is about, the worthiest first.
type selection func(*draft) []*entry

var (
	theLiveRequest = in(liveRequest)
	turns          = in(earlierRequests)
	turnsWithRules = turns.where(func(e *entry) bool { return e.rule })
	ruleFilesRead  = in(rules)
	allNotices     = in(notices)
	hostFeedback   = allNotices.where(isMajor)
	filesChanged   = in(changed)
	filesRead      = in(read)
	allTodos       = in(todos)
	openTodos      = allTodos.where(isMajor)
	openErrors     = in(faults)
	workingState   = in(state)
	stoppedCalls   = in(stopped)
	allEffects     = in(effects)
	allPlans       = in(plans)
	livePlans      = allPlans.where(isMajor)
	relayedWords   = in(relayed)
	allCommands    = in(commands)
	work           = allCommands.where(func(e *entry) bool { return len(e.programs) > 0 || e.report || e.focused })
	reports        = allCommands.where(func(e *entry) bool { return e.report })
)

func in(of section) selection { return func(d *draft) []*entry { return d.entries[of] } }

func (s selection) where(keep func(*entry) bool) selection {
	return func(d *draft) []*entry { return having(s(d), keep) }
}

func top(count int, s selection) selection {
	return func(d *draft) []*entry { return best(s(d), count) }
}

func focused(s selection) selection { return s.where(func(e *entry) bool { return e.focused }) }

func modelNarrative(d *draft) []*entry { return d.account }

// lastCommands say what the agent was in the middle of, whatever they ran.
func lastCommands(d *draft) []*entry {
	const count = 3
	return best(slices.SortedFunc(slices.Values(allCommands(d)), func(a, b *entry) int { return b.order - a.order }), count)
}

// recentReports leaves out those that the agent has long since retold or acted on.
func recentReports(d *draft) []*entry {
	const callsAgo = 150
	return having(reports(d), func(e *entry) bool { return d.clock-e.clock <= callsAgo })
}

func isMajor(e *entry) bool { return !e.minor }

func having(entries []*entry, keep func(*entry) bool) []*entry {
	return slices.DeleteFunc(slices.Clone(entries), func(e *entry) bool { return !keep(e) })
}

func best(entries []*entry, count int) []*entry { return entries[:min(len(entries), count)] }
