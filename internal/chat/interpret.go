package chat

import "strings"

// An Interpreter knows how agents word and name things. A part carries one, so that what it means
// is worked out only when it is asked for, and by code that knows no agent.
type Interpreter interface {
	Action(call Part) Action
	Outcome(of Action, result Part) Outcome
	Answers(call, reply Part) []Answer
	Todos(list []Todo, call Part, output string) (after []Todo, touched bool)
	Notices(hostText Part) []Notice
	IsSummary(text string) bool
	IsRuleFile(name string) bool
}

// Action says what a call asked for, or which edits a reply writes out.
func (p Part) Action() Action {
	if p.Interpreter == nil {
		return Action{Tool: p.Tool}
	}
	return p.Interpreter.Action(p)
}

// Outcome says how the call ended that a result answers.
func (p Part) Outcome(of Action) Outcome {
	if p.Interpreter == nil {
		return Outcome{Output: p.Text}
	}
	return p.Interpreter.Outcome(of, p)
}

// Answers reads the reply to a call that asked questions: a result's output, or the human's words inside it.
func (p Part) Answers(reply Part) []Answer {
	if p.Interpreter == nil {
		return nil
	}
	return p.Interpreter.Answers(p, reply)
}

// Todos returns the todo list after a call and its output, and whether the call touched it. It may change list.
func (p Part) Todos(list []Todo, output string) (after []Todo, touched bool) {
	if p.Interpreter == nil {
		return list, false
	}
	return p.Interpreter.Todos(list, p, output)
}

// Notices says what a text of the host's is for. One text may hold several notices.
func (p Part) Notices() []Notice {
	if p.Interpreter == nil {
		return []Notice{{Kind: Instruction, Key: p.Text, Text: p.Text}}
	}
	return p.Interpreter.Notices(p)
}

// IsSummary reports whether the part stands for messages that a compaction removed, ours or an agent's own.
func (p Part) IsSummary() bool {
	return p.Kind == Text && p.Author == Host && p.Interpreter != nil && p.Interpreter.IsSummary(p.Text)
}

// Typed returns what the human typed as a turn, without the words that a result ascribes to them.
func (m *Message) Typed() string {
	var texts []string
	for _, part := range m.Parts {
		if part.Kind == Text && part.Author == Human && !part.Inline {
			texts = append(texts, part.Text)
		}
	}
	return strings.Join(texts, "\n")
}
