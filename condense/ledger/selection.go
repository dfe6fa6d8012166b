package ledger

import "slices"

// A purse is a draft, and the room that the priorities share.
type purse struct {
	*draft
	room int
}

// A selection is the entries that a priority is about, the worthiest first.
type selection func(purse) []*entry

var (
	theLiveRequest = in(liveRequest)
	turns          = in(earlierRequests)
	turnsWithRules = turns.where(func(e *entry) bool { return e.rule && len(e.text) > openingRunes })
	allRules       = in(rules)
	hostRules      = allRules.where(isMajor)
	allNotices     = in(notices)
	hostFeedback   = allNotices.where(isMajor)
	agentSummary   = in(summary)
	filesChanged   = in(changed)
	filesRead      = in(read)
	allTodos       = in(todos)
	openTodos      = allTodos.where(isMajor)
	openErrors     = in(faults)
	remarks        = in(narrative)
	conclusions    = remarks.where(isTelling)
	allCommands    = in(commands)
	work           = allCommands.where(func(e *entry) bool { return len(e.programs) > 0 || e.report || e.focused })
	reports        = allCommands.where(func(e *entry) bool { return e.report })
)

func in(of section) selection { return func(p purse) []*entry { return p.entries[of] } }

func (s selection) where(keep func(*entry) bool) selection {
	return func(p purse) []*entry { return having(s(p), keep) }
}

func top(count int, s selection) selection {
	return func(p purse) []*entry { return best(s(p), count) }
}

func focused(s selection) selection { return s.where(func(e *entry) bool { return e.focused }) }

func modelNarrative(p purse) []*entry { return p.account }

func firstOpenTodos(p purse) []*entry { return best(openTodos(p), p.room/long) }

// crowdedRules is the turns with rules when many turns will go: a rule deep in a turn outranks those.
func crowdedRules(p purse) []*entry {
	if len(turns(p))*short > 2*p.room {
		return turnsWithRules(p)
	}
	return nil
}

// lastConclusion is the agent's last words of any substance, which say where the work stands.
func lastConclusion(p purse) []*entry {
	told := conclusions(p)
	if len(told) == 0 {
		return best(remarks(p), 1)
	}
	return []*entry{slices.MaxFunc(told, func(a, b *entry) int { return a.order - b.order })}
}

func isMajor(e *entry) bool { return !e.minor }

// isTelling tells a conclusion from the mere announcement of a call.
func isTelling(e *entry) bool { return e.final || len(e.text) > openingRunes }

// An amount is a number of tokens: an entry's size, or a priority's quota.
type amount func(purse) int

// Sizes.
var (
	opened    = fixed(brief)
	placed    = fixed(located)
	sentence  = fixed(short)
	paragraph = fixed(medium)
	halfPage  = fixed(long / 2)
	page      = fixed(long)
	pages     = fixed(ample)
	entire    = fixed(whole)
)

// Shares of the room.
var (
	all          = oneIn(1)
	third        = oneIn(3)
	quarter      = oneIn(4)
	sixth        = oneIn(6)
	eighth       = oneIn(8)
	tenth        = oneIn(10)
	twelfth      = oneIn(12)
	sixteenth    = oneIn(16)
	twentieth    = oneIn(20)
	thirtySecond = oneIn(32)
)

func fixed(size int) amount { return func(purse) int { return size } }

func oneIn(parts int) amount { return func(p purse) int { return p.room / parts } }

func upToAPage(a amount) amount { return func(p purse) int { return min(a(p), long) } }

func atLeastASentence(a amount) amount { return func(p purse) int { return max(a(p), short) } }

func mostOfTheRoom(p purse) int { return max(p.room*2/3, min(p.left, ample)) }

func halfOfTheRest(p purse) int { return p.left / 2 }

// summaryShare is larger where the agent's summary is the only trace of the work before it.
func summaryShare(p purse) int {
	if found := agentSummary(p); len(found) > 0 && found[0].clock == 0 {
		return quarter(p)
	}
	return sixteenth(p)
}
