package chat

// NoticeKind is what a text of the host's is for.
type NoticeKind uint8

const (
	// Instruction holds until a newer one has its key: a rule file, a skill, a mode, the environment.
	// So does whatever we don't understand.
	Instruction NoticeKind = iota
	// Passing is of no use once the turn is over: a counter, a clock, a nudge.
	Passing
	// Event reports something that happened.
	Event
	// Summary stands for messages that a compaction removed.
	Summary
	// Enclosure is data that the host attached, such as a file or a command's output.
	Enclosure
	// Command is a slash command that the human ran. Its text is the command's name.
	Command
	// Goal carries an objective that the human set, which the host repeats to keep the agent at work.
	// Its text is the objective alone, so repeats of one objective have the same text. With no text, the human cleared the goal.
	Goal
)

// ModeKey is the key of all instructions that say whether the agent plans or acts.
const ModeKey = "mode"

// SkillKey starts the key of each skill.
const SkillKey = "skill"

// Notice is one thing that a host told its model.
type Notice struct {
	Kind NoticeKind
	// Key is shared by the instructions of which only the newest counts.
	Key  string
	Text string
	// Unplaced marks an instruction whose subject is unknown.
	Unplaced bool
	// Essential marks an instruction that the agent can't work without, such as the files that it is to edit.
	Essential bool
	// Minor marks an event that is worth telling only with room to spare.
	Minor bool
	// Guessed marks an event that the human may have written after all.
	Guessed bool
	// EndsExamples says that the turns before it were made up, to show the model how to answer.
	EndsExamples bool
	// OfEdits marks an event whose outcome is that of the edits which the agent wrote out in its last reply.
	OfEdits bool
	// Sender is who wrote the message that follows, in a channel with several people.
	Sender string
	// Job is the id of the running work that an event is about, Outcome how it stands, and
	// the outcome's output what it reported.
	Job     string
	Outcome Outcome
}
