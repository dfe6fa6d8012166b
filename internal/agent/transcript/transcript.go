// Package transcript has what the agents' log readers are built from. It knows no agent, does no I/O and has no locks.
//
// Package wire imports the agents' packages for their profiles, so a reader can't import it.
// A Transcript is handed the functions that a reader needs from the layers above.
package transcript

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"condenser/internal/chat"
)

const maxWarnings = 20

// Logs says where an agent keeps its logs, and how to read them.
type Logs struct {
	// Name is the agent's. Described, if set, replaces it in the list of known formats.
	Name, Described string
	Folders         []Folder
	// Extensions are the agent's editor extensions, by id, with the name that each goes by. InExtension matches the logs in the storage folder of each.
	Extensions  map[string]string
	InExtension string
	Readers     []Reader
}

// A Folder is the one that a variable names, or else Usual in the home folder. Patterns match the logs in it.
type Folder struct {
	Variable, Usual string
	Patterns        []string
	// Subagents match the logs of sub-agents, where Patterns don't.
	Subagents []string
	// Overridden is a variable that, when set, names the logs' folder some other way.
	Overridden string
	// FolderFile names the working folder where a log doesn't. Its path starts beside the log.
	FolderFile string
}

// A Reader reads one shape of log.
type Reader struct {
	// Agent names the log's writer, and Format the wire format of the messages that the reader adds.
	Agent, Format string
	// Records reads a file of many JSON records, if Matches accepts any. Document reads a file of one object, if Matches accepts that.
	Matches  func(gjson.Result) bool
	Records  func(*Transcript, []gjson.Result)
	Document func(*Transcript, gjson.Result)
	// Bill reads either for what was paid.
	Bill func(Bill, Records)
	// NeedsHistory says that a document matches only if it holds its messages as a request body does.
	NeedsHistory bool
	// IsFiller spots the records that the agent writes between the messages of a bare list.
	IsFiller func(gjson.Result) bool
	// IDField and ParentField name the fields by which records are linked, if they are.
	IDField, ParentField string
	// Origins is for an agent whose forks lack their past. It gives the first record's id, and the logs in the same folder that may hold what came before.
	Origins func([]gjson.Result) (first string, names []string)
}

// Transcript is the conversation that a reader collects.
type Transcript struct {
	// Model is the last one named, if any.
	Title, Model string
	// Folder is where the agent began to work, Session its id for the conversation, and Parent the session whose sub-agent that is.
	// What the log doesn't say is empty.
	Folder, Session, Parent string
	// Times holds when the message at an index was written.
	Times map[int]time.Time
	// Window is the last one that the agent stated, or 0.
	Window int
	System json.RawMessage
	// Messages all pass Parse. They may need mending before a provider accepts them.
	Messages []json.RawMessage
	// Usage is what the provider reported with the reply at an index. It ends where the agent first compacted,
	// since later figures describe another context. It covers a system prompt and tools that few logs hold.
	Usage    map[int]json.RawMessage
	Warnings []string
	// Compacted says that the reader has passed the agent's first compaction.
	Compacted bool

	// These three are for following a log while it is written.
	// IDs holds, by a message's index, the agent's ids for the records that make it up, and for any copies of those.
	IDs map[int][]string
	// Compaction is the one that the agent works from at the log's end, if any.
	Compaction *Compaction
	// LastUsage is that of the last reply, whatever context that answered.
	LastUsage json.RawMessage

	// Parse reads a message in the reader's format.
	Parse func(json.RawMessage) (*chat.Message, error)
	// AsHost returns text that reads as the host's. It changes only what would be taken for the human's.
	AsHost func(text string) string

	// written is the time of the record in hand.
	written time.Time
	// abandoned has a reader for the history before each rewind. Only an import needs those.
	abandoned []func(*Transcript)
}

// Compaction is a summary that the agent has put in the place of the first Cut messages. It did so when there were Length.
type Compaction struct {
	Summary     string
	Cut, Length int
}

// Add appends a message of a log. One that can't be read costs a warning, and not the whole log.
func (t *Transcript) Add(raw string) bool {
	if _, err := t.Parse([]byte(raw)); err != nil {
		t.Warn("a message was left out: %v", err)
		return false
	}
	if t.Times == nil {
		t.Times = map[int]time.Time{}
	}
	t.Times[len(t.Messages)] = t.written
	t.Messages = append(t.Messages, []byte(raw))
	return true
}

// NoteTime dates the messages that are added from now on, by a time in RFC 3339 or in milliseconds.
func (t *Transcript) NoteTime(stamp gjson.Result) {
	if at := TimeOf(stamp); !at.IsZero() {
		t.written = at
	}
}

// Warn says each thing once.
func (t *Transcript) Warn(format string, args ...any) {
	if warning := fmt.Sprintf(format, args...); len(t.Warnings) < maxWarnings && !slices.Contains(t.Warnings, warning) {
		t.Warnings = append(t.Warnings, warning)
	}
}

// NoteUsage keeps the usage of the reply at an index, unless the agent has compacted.
func (t *Transcript) NoteUsage(at int, usage string) {
	if at < 0 || !strings.HasPrefix(usage, "{") {
		return
	}
	if t.LastUsage = []byte(usage); !t.Compacted {
		t.Usage[at] = t.LastUsage
	}
}

// NoteIDs names the records of the message that was added last.
func (t *Transcript) NoteIDs(ids ...string) {
	if t.IDs == nil {
		t.IDs = map[int][]string{}
	}
	t.IDs[len(t.Messages)-1] = ids
}

// IndexOf finds the message that a record is part of, or gives -1.
func (t *Transcript) IndexOf(id string) int {
	at := len(t.Messages) - 1
	for at >= 0 && !slices.Contains(t.IDs[at], id) {
		at--
	}
	return at
}
