// Package profile has the types in which an agent's package describes its wordings, headers and compaction limit.
// It holds no agent's data, does no I/O and has no locks. A Profile is never changed after it is declared.
package profile

import (
	"net/http"

	"github.com/tidwall/gjson"

	"condenser/internal/chat"
	"condenser/internal/network"
)

// Profile is how one agent words and names things. While an agent is known, only its own entries apply, and those that it borrows.
type Profile struct {
	// Name is the agent as its users call it.
	Name string
	// Aliases are other names that its log readers go by.
	Aliases []string
	// Borrows names the agents whose wordings and tools apply to it too.
	Borrows []string
	// UserAgents are prefixes of its User-Agent header, in lower case.
	UserAgents []string
	// PromptPhrases are in its system prompt, and identify it where it sends no such header. They have no character that JSON escapes.
	PromptPhrases []string
	Headers       Headers
	// Certificates are its own variables for those, beside the ones that package network reads for any program.
	Certificates network.Variables

	// Limit is its rule for when to compact. Most agents apply theirs to the usage of the last reply, which condensing lowers.
	// CountsOwnHistory says that this one measures the history that it holds instead.
	Limit            func(Request, Settings) Limit
	CountsOwnHistory bool
	// StopsWhenFull says that it still has a limit with its compaction off, as it then refuses to go on.
	StopsWhenFull bool
	// CompactionAdvice tells its user how to stop it compacting first, where the usual advice doesn't work.
	CompactionAdvice string
	// SummaryRequests are phrases of the prompt with which it asks for its own summary.
	SummaryRequests []string
	// IsSummary knows that summary where no opening does.
	IsSummary func(text string) bool

	// RewindCommand is what its user types to go back to an earlier turn, and CompactCommand to have it compact.
	RewindCommand, CompactCommand string
	// RestoresInstructions says that it gives its rule files, skills and modes again after a compaction.
	RestoresInstructions bool

	// RuleFiles hold the instructions that the agent reads by itself.
	RuleFiles []string
	// FolderLines are patterns that capture the working folder, where the host states it in a way of its own.
	FolderLines []string
	// Tools are in lower case. Others are classified by their names and arguments.
	Tools map[chat.Purpose][]string
	// FlagsFailures names the tools that report every failure, so a result that reports none is a success. Case counts.
	FlagsFailures []string
	// FlagsNamedFailures names tools that do so where the result itself names its tool, whichever agent it is read for.
	FlagsNamedFailures []string
	// FramedByHost names the tools whose results always start with the host's own words.
	FramedByHost []string
	// FormedAnswers names the tools whose answers come in a record, a tag or after a lead, so that bare text is the host's.
	FormedAnswers []string
	// TodoTools are for a todo list that is edited in steps, and not given whole in an argument.
	TodoTools []TodoTool
	// TodoArguments give the whole list, beside the arguments of any tool.
	TodoArguments []string
	// ScriptCalls and ScriptResult are for a tool that calls the other tools from a script. The first returns those calls,
	// or nil for any other call. The second returns how the script itself ended and what it printed, or false for any other result.
	ScriptCalls  func(call chat.Part) []chat.Part
	ScriptResult func(tool, text string) (chat.Outcome, bool)
	// SplitReply finds the call, or the host's note, that ends a reply. It returns where that starts, or -1.
	SplitReply func(text string) (start int, last chat.Part)
	// Edits finds the files that a reply edits, where it writes its edits out as text.
	Edits func(reply string) []chat.Change

	// HumanTags enclose the human's words in a message that the host put together.
	// TurnTags are those of them that never stand in a result.
	HumanTags, TurnTags []string
	// Tags enclose the host's own text.
	Tags map[string]Meaning
	// Openings start a text that is the host's to its end.
	Openings map[string]Meaning
	// Envelope reads what the host puts before a message from a chat channel. The notice's text is that start, or empty.
	Envelope func(text string) chat.Notice
	// Unbatch splits a text in which the host joined several such messages. Any other text is one message.
	Unbatch func(text string) []string
	// Reminders start the text inside a tag that has no meaning of its own.
	Reminders map[string]Meaning
	// Quotes are patterns for a text of the host's whose first group is the human's words.
	// In a JSON record it is the inside of a string. They start with a plain word, so that most texts are passed over quickly.
	Quotes []string
	// Appendices are what the host adds to the end of a turn or a result, other than its tags.
	Appendices []Appendix

	// ResultHeading returns the heading that starts a result which is written as a user message, and the tool that it names.
	ResultHeading func(text string) (heading, tool string)
	Results       Results
}

// Headers are what an agent's requests say about themselves. Names are in canonical form.
type Headers struct {
	// IDs name a conversation, the narrowest first. Session is one of them that is always sent, and that sub-agents share.
	IDs     []string
	Session string
	// Prefixes start its other headers that describe a turn.
	Prefixes   []string
	IsSubagent func(http.Header) bool
	// Label returns the agent's word for the class of a request, and its word for what triggered a compaction.
	Label func(http.Header) (class, trigger string)
	// These are its words for each class.
	MainTurns, SubagentTurns, Compactions, SideQuestions []string
	// UserTriggers are its words for a compaction that the user asked for.
	UserTriggers []string
	// AddRequired sets the parameters that its headers make obligatory, in a call of ours that borrows those headers.
	AddRequired func(format string, header http.Header, body []byte) []byte
}

// An Appendix runs from Open to Close, which ends the text. Without a Close it runs to the end.
type Appendix struct {
	Open, Close string
	// OnlyTurns says that it follows the human's words, and never a result.
	OnlyTurns bool
}

// A TodoTool edits a todo list. Apply may change list, and reports whether the call touched it.
type TodoTool struct {
	Matches func(tool string, args gjson.Result) bool
	Apply   func(list []chat.Todo, args gjson.Result, output string) ([]chat.Todo, bool)
}
