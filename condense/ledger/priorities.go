package ledger

import "slices"

// A priority is something to spend tokens on.
type priority struct {
	buy purchase
	// most is the tokens after which it waits for a later tier.
	most int
}

// A tier's priorities advance side by side, in equal shares. The next tier starts when all of them are done.
type tier []priority

// No figure in these tables depends on the room. So every message is the start of one and the same series of
// purchases, and more room never keeps less.

// core outranks the recent messages: fewer of them are kept, to make room for it.
var core = []tier{
	{ // The request.
		{introduction(shortIntro), whole},
		{grow(in(liveRequest), brief), whole},
	},
	{ // An outline of the task.
		{grow(in(liveRequest), upTo(long)...), whole},
		{grow(turns, brief), 600},
		{ownWords(turns.where(isRule), medium), 300},
		{grow(now, medium), whole},
		{grow(in(changed).where(isMajor), brief), 200},
		{grow(in(todos).where(isMajor), brief), 600},
		{grow(in(state), short), 300},
		{grow(in(relayed), medium), 300},
		{grow(in(lastWords), medium), whole},
	},
	{ // What the agent must follow.
		{grow(in(liveRequest), upTo(ample)...), whole},
		{grow(now, upTo(whole)...), whole},
		{grow(turns, brief), 300},
		{ownWords(turns, upTo(long/2)...), 500},
		{grow(in(todos).where(isMajor), short), 4000},
		{grow(in(guides).where(isMajor), upTo(ample)...), 500},
		{grow(in(summary).where(isMajor), upTo(long)...), 2000},
		{grow(in(state), short), 600},
		{grow(in(refusals), short), 200},
		{grow(in(effects), brief), 100},
		{grow(in(news), short), 100},
		{grow(turns.where(isFocused), medium), 1000},
		{grow(in(changed).where(isFocused), medium), 500},
		{focusedPicks, 1000},
		{grow(chapters, upTo(long)...), 1500},
	},
	{ // A model's chapters, with the human's turns that are still missing.
		{grow(chapters, upTo(whole)...), whole},
		{grow(turns, brief), 300},
	},
	{ // What happened, and the rest of the human's words.
		{introduction(fullIntro), whole},
		{grow(in(lastWords), upTo(ample)...), whole},
		{grow(turns, brief), whole},
		{ownWords(turns, upTo(ample)...), 12000},
		{grow(in(changed).where(isMajor), brief), whole},
		{grow(in(changed).where(isMajor), short), 300},
		{grow(in(summary).where(isMajor), upTo(ample)...), 2000},
		{firstPicks, 2500}, {firstPicks, 2500}, {firstPicks, 2500}, // three shares
		{grow(in(guides).where(isMajor), upTo(4*ample)...), 4000},
		{grow(in(relayed), upTo(ample)...), 2000},
		{grow(in(refusals), short), 500},
		{grow(in(effects), brief, short), 1000},
		{grow(in(checks).where(isMajor), short), 250},
		{grow(in(liveRequest), upTo(whole)...), 8000},
		{grow(in(rules), upTo(ample)...), 1000},
	},
	{ // The first of the detail.
		{grow(in(changed).where(isMajor), short), 1000},
		{grow(turns, upTo(whole)...), 2000},
		{grow(in(todos), brief), 600},
	},
}

// detail takes what the recent messages leave.
var detail = []tier{
	{
		{picks, 2500},
		{ownWords(turns, upTo(ample)...), whole},
		{grow(turns, upTo(ample)...), 4000},
		{grow(in(changed), brief, short, medium), 4000},
		{grow(in(summary), upTo(whole)...), 4000},
		{grow(in(checks), short, medium), 800},
		{grow(in(todos), short, medium), whole},
		{grow(in(news), short, medium), 500},
		{grow(in(guides), upTo(4*ample)...), 4000},
		{grow(in(state), medium), whole},
		{grow(in(refusals), short), 1000},
		{grow(in(effects), short, medium), 2000},
		{grow(in(rules), upTo(ample)...), 4000},
	},
	{
		{picks, 12000},
		{grow(in(liveRequest), upTo(whole)...), whole},
		{grow(turns, upTo(whole)...), 16000},
		{grow(in(changed), brief, short, medium), whole},
		{grow(in(effects), short), whole},
	},
}

// A selection is the items that a priority is about, the most needed first.
type selection func(*draft) []*item

var turns = in(earlierRequests)

func in(of section) selection { return func(d *draft) []*item { return d.items[of] } }

func chapters(d *draft) []*item { return d.chapters }

func now(d *draft) []*item { return d.now }

func (s selection) where(keep func(*item) bool) selection {
	return func(d *draft) []*item {
		return slices.DeleteFunc(slices.Clone(s(d)), func(i *item) bool { return !keep(i) })
	}
}

func isMajor(i *item) bool   { return !i.minor }
func isFocused(i *item) bool { return i.focused }
func isRule(i *item) bool    { return i.turn.isRule }
