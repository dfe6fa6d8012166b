package chat

// Purpose is what a tool is for.
type Purpose uint8

const (
	// Unplaced is a search, a fetch, or a tool that we can't place.
	Unplaced Purpose = iota
	Reading
	Editing
	Shell
	// Planning keeps the todo list.
	Planning
	// Speaking puts a question, a plan or a result to the human.
	Speaking
	// Delegating has another agent do some work and report on it.
	Delegating
)

// Action is what a call asked for, whichever agent made it.
type Action struct {
	Purpose Purpose
	// Subject is the command, the words spoken, or the main arguments.
	Subject string
	Reads   []string
	Changes []Change
	// Session is the running command that the call attends to, if any.
	Session string
	// KeepsTodos marks a call that may change the todo list.
	KeepsTodos bool
	// HearsHuman marks a call whose result may quote the human, and Answered one whose whole result is theirs.
	HearsHuman, Answered bool
}

// Change is what a call would do to one file.
type Change struct {
	Path string
	// Text is all that the call says about the file, and Added what it wrote there.
	Text, Added string
	Deleted     bool
}

// Outcome is how a call ended.
type Outcome struct {
	// Output is the result without the wrapping that the host put around it.
	Output string
	// Exit is the exit code, if the host reported one.
	Exit   string
	Failed bool
	// Session names a command that is still running, for the calls that attend to it later.
	Session string
}

// Progress is how far a todo has come, as a checklist marks it.
type Progress string

const (
	Open    Progress = "[ ]"
	Started Progress = "[-]"
	Done    Progress = "[x]"
)

// Todo is one line of an agent's todo list.
type Todo struct {
	ID, Text string
	State    Progress
}
