package chat

// NoticeKind is what a text of the host's is for.
type NoticeKind uint8

const (
	// Instruction holds until a newer one has its key: a rule file, a skill, a mode, the environment.
	Instruction NoticeKind = iota
	// Passing is of no use once the turn is over: a counter, a clock, a nudge.
	Passing
	// Event reports something that happened.
	Event
	// Summary stands for messages that a compaction removed.
	Summary
	// Remark is of no known purpose.
	Remark
)

// Notice is one thing that a host told its model.
type Notice struct {
	Kind NoticeKind
	// Key is shared by the notices of which only the newest counts.
	Key  string
	Text string
	// Minor marks an event that is worth telling only with room to spare.
	Minor bool
}
