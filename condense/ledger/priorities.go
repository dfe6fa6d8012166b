package ledger

// A priority is something to spend tokens on.
type priority struct {
	buy purchase
	// weight is its share of what its tier spends, and most the tokens after which it waits for a later tier.
	weight int
	most   amount
}

// A tier's priorities advance side by side. The next tier starts when all of them are done.
type tier []priority

// No figure in these tables depends on the room. So every message is the start of one and the same series of
// purchases, and more room never keeps less.

// core is what the recent messages yield to.
var core = []tier{
	{ // An outline of the task.
		{introduction(shortIntro), 16, unlimited},
		{grow(theLiveRequest, brief), 16, unlimited},
		{grow(theLiveRequest, upTo(long)...), 4, unlimited},
		{grow(turns, brief), 8, at(1200)},
		{prose(turnsWithRules, medium), 2, at(300)},
		{grow(filesChanged, brief), 4, at(600)},
		{grow(modelNarrative, medium), 2, unlimited},
		{grow(openTodos, short), 2, at(600)},
		{grow(hostFeedback, brief), 1, at(150)},
		{grow(workingState, short), 2, at(300)},
		{grow(relayedWords, medium), 2, at(300)},
	},
	{ // What the agent must follow.
		{grow(theLiveRequest, upTo(ample)...), 6, unlimited},
		{prose(turns, upTo(long/2)...), 6, at(1000)},
		{grow(openTodos, short), 4, at(4000)},
		{grow(livePlans, upTo(ample)...), 6, at(1000)},
		{grow(modelNarrative, upTo(long)...), 3, unlimited},
		{grow(workingState, short), 2, at(600)},
		{grow(stoppedCalls, short), 2, at(200)},
		{grow(allEffects, short), 2, at(200)},
		{grow(focused(turns), medium), 4, at(1000)},
		{grow(focused(filesChanged), short), 2, at(500)},
		{grow(focused(filesRead), short), 2, at(500)},
		{grow(focused(allCommands), medium), 2, at(1000)},
		{listNames(isFocused), 2, at(500)},
	},
	{ // The rest of a model's narrative.
		{grow(modelNarrative, upTo(whole)...), 1, unlimited},
	},
	{ // What happened, and the rest of the human's words.
		{introduction(fullIntro), 1, unlimited},
		{grow(turns, brief), 18, unlimited},
		{prose(turns, upTo(ample)...), 14, at(12000)},
		{grow(filesChanged, brief), 9, unlimited},
		{highlights, 32, builtinNarrative},
		{grow(top(3, openErrors), short), 2, unlimited},
		{grow(livePlans, upTo(4*ample)...), 4, at(4000)},
		{grow(relayedWords, upTo(ample)...), 2, at(2000)},
		{grow(stoppedCalls, short), 1, at(500)},
		{grow(top(8, allEffects), short), 2, unlimited},
		{grow(allEffects, brief), 3, trailOfEffects},
		{grow(filesChanged, located), 2, at(600)},
		{grow(lastCommands, short), 2, unlimited},
		{grow(work, short), 2, at(500)},
		{grow(recentReports, medium, long), 2, at(1500)},
		{grow(theLiveRequest, upTo(whole)...), 3, at(8000)},
		{grow(turns, upTo(whole)...), 1, at(4000)},
		{grow(ruleFilesRead, upTo(ample)...), 1, at(1000)},
		{grow(filesRead, located), 1, at(200)},
		{listNames(isOwnAndAtHome), 2, at(800)},
	},
	{ // A first helping of the detail.
		{grow(allTodos, short), 1, at(600)},
		{grow(lastCommands, medium), 1, unlimited},
		{grow(filesChanged, short), 1, at(200)},
		{listNames(isOwn), 1, at(300)},
		{listNames(isAny), 1, at(400)},
	},
}

// detail takes what the recent messages leave.
var detail = []tier{
	{
		{highlights, 12, builtinNarrative},
		{prose(turns, upTo(ample)...), 8, unlimited},
		{grow(turns, upTo(ample)...), 4, at(8000)},
		{grow(filesChanged, located, short), 4, unlimited},
		{grow(filesRead, located), 2, at(600)},
		{grow(work, short), 4, at(2000)},
		{grow(openErrors, short, medium), 2, at(1000)},
		{grow(allTodos, short, medium), 2, unlimited},
		{grow(allNotices, brief), 1, at(500)},
		{grow(allPlans, upTo(4*ample)...), 2, at(4000)},
		{grow(workingState, short), 1, unlimited},
		{grow(stoppedCalls, short), 1, at(1000)},
		{grow(allEffects, short), 2, at(2000)},
		{grow(ruleFilesRead, upTo(ample)...), 2, at(4000)},
		{listNames(isOwn), 6, at(2500)},
		{listNames(isAny), 2, at(600)},
	},
	{
		{highlights, 12, at(6000)},
		{grow(theLiveRequest, upTo(whole)...), 4, unlimited},
		{grow(turns, upTo(whole)...), 2, at(16000)},
		{grow(allCommands, short), 3, at(8000)},
		{grow(top(6, work), medium), 1, unlimited},
		{grow(reports, long, ample), 3, at(8000)},
		{grow(filesRead, located, short), 2, at(4000)},
		{grow(top(2, openErrors), long), 1, unlimited},
		{grow(allNotices, long), 1, at(2000)},
		{listNames(isAny), 6, unlimited},
	},
}

// filler uses up the odd tokens that a larger budget might not have to spare.
var filler = []tier{
	{
		{listNames(isOwn), 2, unlimited},
		{grow(work, short), 1, at(1000)},
	},
	{
		{listNames(isAny), 1, unlimited},
	},
}

// An amount is a number of tokens.
type amount func(*draft) int

var unlimited = at(whole)

func at(size int) amount { return func(*draft) int { return size } }

// builtinNarrative grows with the history, so that a long task keeps its early decisions.
func builtinNarrative(d *draft) int {
	const usual = 3000
	size := d.historySize()
	return min(size/8, max(usual, size/50))
}

// trailOfEffects grows too, since commits and tickets are a long task's milestones.
func trailOfEffects(d *draft) int {
	const usual = 500
	return max(usual, d.historySize()/500)
}

func (d *draft) historySize() int {
	size := 0
	for _, message := range d.history {
		size += message.Tokens()
	}
	return size
}
