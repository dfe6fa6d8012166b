package ledger

// A priority brings some entries to a size, the worthiest first, for at most a quota of tokens.
// An entry that an earlier priority has shown only grows.
type priority struct {
	what selection
	// size is nil where a few long entries share the quota, as much of each as fits.
	size, quota amount
}

// The priorities, in the order in which the room is spent.
var (
	// core is what the recent messages yield to.
	core = []priority{
		{theLiveRequest, opened, all},
		{crowdedRules, paragraph, quarter},
		{filesChanged, opened, third},
		{firstOpenTodos, sentence, eighth},
		{turns, opened, mostOfTheRoom},
		{filesChanged, opened, halfOfTheRest},
		{hostFeedback, opened, tenth},
		{theLiveRequest, upToAPage(eighth), eighth},
		{openTodos, sentence, quarter},
		{turnsWithRules, paragraph, sixteenth},
	}
	// bearings is what the agent needs to take up the work again.
	bearings = []priority{
		{modelNarrative, entire, all},
		{top(3, openErrors), sentence, twelfth},
		{lastConclusion, upToAPage(atLeastASentence(sixteenth)), eighth},
		{top(3, filesChanged), placed, sixteenth},
		{theLiveRequest, nil, eighth},
		{hostRules, nil, eighth},
		{focused(turns), paragraph, twelfth},
		{focused(remarks), paragraph, twelfth},
		{focused(filesChanged), sentence, twelfth},
		{focused(allCommands), paragraph, twelfth},
		{focused(filesRead), paragraph, twelfth},
	}
	// detail goes over the sections in three rounds, with more of each entry each time.
	detail = []priority{
		{filesChanged, placed, sixth},
		{top(1, conclusions), paragraph, eighth},
		{top(3, work), sentence, eighth},
		{turns, paragraph, eighth},
		{agentSummary, nil, summaryShare},
		{turns, page, eighth},
		{hostRules, nil, eighth},
		{filesChanged, sentence, eighth},
		{filesRead, placed, thirtySecond},
		{allTodos, sentence, third},
		{theLiveRequest, nil, sixth},
		{allNotices, opened, thirtySecond},
		{work, sentence, sixteenth},
		{top(2, conclusions), page, tenth},
		{conclusions, paragraph, tenth},
		{filesRead, sentence, twelfth},

		{openErrors, paragraph, sixteenth},
		{allTodos, paragraph, sixteenth},
		{turns, page, eighth},
		{agentSummary, nil, summaryShare},
		{allRules, nil, sixth},
		{allCommands, sentence, eighth},
		{conclusions, page, tenth},
		{top(8, work), paragraph, twelfth},
		{reports, page, tenth},
		{filesRead, sentence, eighth},

		{turns, pages, sixth},
		{top(2, openErrors), page, twelfth},
		{allNotices, page, sixteenth},
		{remarks, sentence, twentieth},
		{filesChanged, sentence, third},
		{top(3, filesChanged), halfPage, twelfth},
		{top(12, work), halfPage, eighth},
		{top(3, reports), pages, sixth},
	}
)
