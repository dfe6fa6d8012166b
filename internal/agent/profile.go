// Package agent holds what Condenser knows of particular agents: a Profile for each, in a file of its own.
//
// All profiles apply at once, since a history seldom says which agent made it. A profile may only make
// a result better: what no profile knows is judged by its structure, and kept when in doubt.
package agent

import (
	"slices"

	"condenser/internal/chat"
)

// Profile is how one agent words and names things. An entry that several agents share stands with one of them.
type Profile struct {
	// Name is the agent as its users call it, and Version the release in which the entries were seen.
	// An entry that was seen elsewhere says so.
	Name, Version string
	Signs         Signs
	// Limit is its rule for when to compact. Most agents apply theirs to the usage of the last reply, which condensing lowers.
	// CountsOwnHistory says that this one measures the history that it holds instead.
	Limit            func(Request, Settings) Limit
	CountsOwnHistory bool
	// IDHeaders name a conversation in the agent's requests, the narrowest first.
	IDHeaders []string
	// RuleFiles hold the instructions that the agent reads by itself.
	RuleFiles []string
	Logs      Logs

	// Tools are in lower case. Others are placed by their names and arguments.
	Tools map[chat.Purpose][]string
	// Candid tools report every failure, so a result that reports none is a success. Case counts.
	Candid []string
	// Framed tools have results that always start with the host's own words.
	Framed []string

	// HumanTags enclose the human's words in a message that the host put together.
	HumanTags []string
	// Tags enclose the host's own text.
	Tags map[string]Meaning
	// Openings start a text that is the host's to its end.
	Openings map[string]Meaning
	// Reminders start the text inside a tag that has no meaning of its own.
	Reminders map[string]Meaning
	// Quotes are patterns for a text of the host's whose first group is the human's words.
	// They start with a plain word, by which most texts are passed over quickly.
	Quotes []string
	// Appendices are what the host adds to the end of a result, other than its tags.
	Appendices []Appendix

	Results Results
}

// Logs says where an agent keeps its logs.
type Logs struct {
	Folders []LogFolder
	// Extensions are the agent's editor extensions, by id, with the name that each goes by.
	Extensions map[string]string
}

// A LogFolder is the folder that a variable names, or else Usual in the home folder. Patterns match the logs in it.
type LogFolder struct {
	Variable, Usual string
	Patterns        []string
	// Overridden is a variable that, when set, names the logs' folder some other way.
	Overridden string
}

// TaskHistories matches the logs of Roo Code and Cline in their storage folder.
const TaskHistories = "tasks/*/api_conversation_history.json"

// Results holds patterns for how a host reports on a call.
type Results struct {
	// Openings, which are plain text, start a result that is written as a user message.
	Openings []string
	// Handovers, plain text too, start a result that says that a sub-agent was started, and is not its report.
	Handovers []string
	// Wrappers stand before the output, and Trailers after it.
	Wrappers, Trailers []string
	// ExitCodes stand before an exit code, and Running before the id of what still runs.
	ExitCodes, Running []string
	// Failures, Refusals and Interruptions start the result of a call that ended so.
	Failures, Refusals, Interruptions []string
	// Stopped stand at the end of the output of a command that was cut short.
	Stopped []string
	// Answers stand before the human's answer to a question, and Plans before the plan that they accepted.
	Answers, Plans []string
}

// Meaning is what a text of the host's is for.
type Meaning struct {
	Kind chat.NoticeKind
	// Topic is shared by the instructions that replace each other. With Named, the first line tells them apart.
	Topic string
	Named bool
	Minor bool
	// Essential says that the agent can't work without all of it.
	Essential bool
	// Guessed says that the human may have written it after all.
	Guessed bool
	// EndsExamples says that the conversation before it was made up, to show the model how to answer.
	EndsExamples bool
	// OwnsRest says that what follows belongs to it: after a tag the rest of the block, after an opening all later blocks.
	OwnsRest bool
	// Layout replaces the kind, for a text that has to be taken apart.
	Layout Layout
}

// A Layout is the shape of a host's text that has fields.
type Layout uint8

const (
	prose Layout = iota
	slashCommand
	environmentReport
	jobReport
	editReport
)

// An Appendix runs from Open to Close, which ends the result. Without a Close it runs to the end.
type Appendix struct{ Open, Close string }

// The common meanings.
var (
	// byContent is for a tag that may hold anything.
	byContent = Meaning{}
	passing   = Meaning{Kind: chat.Passing}
	event     = Meaning{Kind: chat.Event}
	aside     = Meaning{Kind: chat.Event, Minor: true}
	guess     = Meaning{Kind: chat.Event, Guessed: true}
	summary   = Meaning{Kind: chat.Summary}
	enclosure = Meaning{Kind: chat.Enclosure}
	mode      = Meaning{Topic: chat.ModeKey}
	ruleFile  = Meaning{Topic: "rules", Named: true}
	skill     = Meaning{Topic: chat.SkillKey, Named: true}
)

func topic(name string) Meaning { return Meaning{Topic: name} }

// profiles stand in the order in which their id headers are tried.
var profiles = []*Profile{
	&codex, &claudeCode, &rooCode, &cline, &opencode, &kilo, &pi, &openClaw, &geminiCLI, &qwenCode, &copilot, &aider, &sweAgent, &condenser,
}

// condenser knows our own messages when they come back in a history.
var condenser = Profile{
	Name:     "Condenser",
	Openings: map[string]Meaning{chat.CondensedTag: summary, "[The conversation starts with the assistant.]": passing},
}

// Profiles lists the agents that Condenser knows. The caller must not change them.
func Profiles() []*Profile { return profiles[:len(profiles)-1] }

// commonIDHeaders are sent by several agents, and name a session that sub-agents may share.
var commonIDHeaders = []string{"Session-Id", "Session_id", "X-Session-Id", "X-Session-Affinity"}

var idHeaders = slices.Concat(gather(func(p *Profile) []string { return p.IDHeaders }), commonIDHeaders)

// IDHeaders lists the headers that name a conversation, in canonical form and the narrowest first.
func IDHeaders() []string { return idHeaders }

// interpreter reads parts by all profiles at once.
type interpreter struct{}

// gather joins one field of all profiles.
func gather[T any](field func(*Profile) []T) []T {
	var all []T
	for _, profile := range profiles {
		all = append(all, field(profile)...)
	}
	return all
}

// merge joins one table of all profiles.
func merge(field func(*Profile) map[string]Meaning) map[string]Meaning {
	all := map[string]Meaning{}
	for _, profile := range profiles {
		for key, meaning := range field(profile) {
			all[key] = meaning
		}
	}
	return all
}
