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
	// Asking puts questions to the human, and returns the answers.
	Asking
	// Proposing puts a plan to the human.
	Proposing
	// Concluding ends the agent's turn with a result.
	Concluding
	// Delegating has another agent do some work and report on it.
	Delegating
	// Loading fetches a skill for the agent to follow.
	Loading
	// Switching changes the agent's mode, and Moving its working folder.
	Switching
	Moving
	// Acting changes something outside the workspace, as sending a mail does.
	Acting
)

// Speaks reports whether the call's subject is words for the human.
func (p Purpose) Speaks() bool { return p == Asking || p == Proposing || p == Concluding }

// Action is what a call asked for, whichever agent made it.
type Action struct {
	Tool    string
	Purpose Purpose
	// Evidence is what the purpose rests on.
	Evidence Evidence
	// Subject is the command, the words spoken, or the main arguments.
	Subject string
	Reads   []string
	Changes []Change
	// Folder is where a command was to run, if the call says so.
	Folder string
	// Jobs are the ids that the call names, any of which may be of something that still runs.
	Jobs []string
	// Stops marks a call that ends those jobs, and Background one that starts a job and doesn't wait for it.
	Stops, Background bool
	// Looks says that the tool's name is that of a look-up, so its result tells of things that were there before.
	Looks bool
	// EndsMode marks a proposal whose acceptance takes the agent out of its planning mode.
	EndsMode bool
	// MeetsGoal marks a call by which the agent tells its host that the goal is met.
	MeetsGoal bool
	// KeepsTodos marks a call that may change the todo list.
	KeepsTodos bool
}

// Change is what a call would do to one file.
type Change struct {
	Path string
	// Text is all that the call says about the file, and Added what it wrote there.
	Text, Added string
	// Fate says what became of a file that the call did not write, such as "deleted".
	Fate string
}

// Deleted is the fate of a file that was removed.
const Deleted = "deleted"

// Move is the changes that give a file another path.
func Move(from, to string) []Change {
	return []Change{{Path: from, Fate: "moved to " + to}, {Path: to}}
}

// Ending is how a call ended.
type Ending uint8

const (
	// Returned is a result that shows neither success nor failure.
	Returned Ending = iota
	Succeeded
	Failed
	// Refused is a call that the human or a rule did not let run.
	Refused
	// Interrupted is a call that was stopped, and may have done part of its work.
	Interrupted
	Running
	// Held is a call that waited for approval when its result came.
	Held
)

// WentWrong reports whether the result shows that the call had not done all its work.
func (e Ending) WentWrong() bool { return e == Failed || e == Refused || e == Interrupted || e == Held }

// NeverRan reports whether the call was stopped before it could do anything.
func (e Ending) NeverRan() bool { return e == Refused || e == Held }

// Outcome is what a result says of its call.
type Outcome struct {
	Ending Ending
	// Evidence is what the ending rests on.
	Evidence Evidence
	// Output is the result without the wrapping that the host put around it.
	Output string
	// Exit is the exit code, if the host reported one.
	Exit string
	// Reason is the host's word on a refusal or an interruption.
	Reason string
	// Job is the id of what was left running.
	Job string
	// Ended says that the job which the call names is over, whether or not the result shows how it went.
	Ended bool
	// Folder is where the shell stands afterwards, if the host says so.
	Folder string
	// Plan is the plan as it was accepted, where the result repeats it.
	Plan string
	// Unread marks a remark that may be the host's word on the call, and that we could not read.
	Unread bool
	// Receipt marks a result that only says that the work was handed over.
	Receipt bool
	// Framed says that the host wrote the start of the result, so that no file or page could have.
	Framed bool
}

// Answer is what the human said to one question.
type Answer struct {
	Question, Text string
	// Evidence is Guessed where the host may have written the text. It then has no authority.
	Evidence Evidence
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
