package profile

import "condenser/internal/chat"

// Meaning is what a text of the host's is for.
type Meaning struct {
	Kind chat.NoticeKind
	// Topic is shared by the instructions that replace each other. With Named, the first line tells them apart.
	Topic string
	Named bool
	// These are copied to the fields of chat.Notice that have the same names.
	Minor, Essential, Guessed, EndsExamples bool
	// OwnsRest says that what follows belongs to it: after a tag the rest of the block, after an opening all later blocks.
	OwnsRest bool
	// Expands marks the tag of a slash command whose prompt is in the next block. FollowsResults marks a tag that may end a result.
	Expands, FollowsResults bool
	// JobReport marks news of background work. Read takes apart any other text that has fields. Either replaces Kind.
	JobReport bool
	Read      func(text string) []chat.Notice
	// Objective finds what the human asked for in the text of a goal.
	Objective func(text string) string
	// If tests what follows an opening, where a human could start with the same words.
	If func(rest string) bool
}

// The common meanings.
var (
	// ByContent is for a tag that may hold anything.
	ByContent  = Meaning{}
	Passing    = Meaning{Kind: chat.Passing}
	Event      = Meaning{Kind: chat.Event}
	MinorEvent = Meaning{Kind: chat.Event, Minor: true}
	Summary    = Meaning{Kind: chat.Summary}
	Enclosure  = Meaning{Kind: chat.Enclosure}
	Goal       = Meaning{Kind: chat.Goal, Objective: Objective}
	Mode       = Meaning{Topic: chat.ModeKey}
	RuleFile   = Meaning{Topic: "rules", Named: true}
	Skill      = Meaning{Topic: chat.SkillKey, Named: true}
)

// Before limits the meaning of an opening to where a pattern matches what follows it.
func (m Meaning) Before(expression string) Meaning {
	const reach = 2000
	follows := Pattern(`^(?:` + expression + `)`)
	m.If = func(rest string) bool { return follows().MatchString(rest[:min(len(rest), reach)]) }
	return m
}

// Topic is the meaning of an instruction that replaces the last one on its topic.
func Topic(name string) Meaning { return Meaning{Topic: name} }
