// Package ledger writes the condensed message. Read takes the facts from the original messages,
// and Record.Write spends a number of tokens on those that leave the context, the worthiest first.
package ledger

import (
	"path"
	"slices"
	"strings"

	"condenser/condense/action"
	"condenser/condense/excerpt"
	"condenser/condense/names"
	"condenser/internal/chat"
)

// Message is a message of a history, with its handle.
type Message struct {
	*chat.Message
	Handle string
}

// A fact is one thing that happened. Its texts are redacted.
type fact struct {
	section section
	// key is shared by the facts that make one entry, such as all edits of a file.
	key string
	// from and at are the first and last message of the fact, and handle the one worth reading again.
	from, at int
	handle   string
	// order is the fact's place among all facts, and clock the calls made by then.
	order, clock int
	text         string
	// outcome is nil for words, and for a call that got no result.
	outcome *action.Outcome
	// programs is the work that a command did, and fault its first error line if it went wrong.
	programs []string
	fault    string
	deleted  bool
	// final marks words with which the agent ended its turn.
	final bool
}

// A planCall may have changed the todo list.
type planCall struct {
	call   chat.Part
	output string
	at     int
}

// Record is what a history holds for a ledger.
type Record struct {
	history []Message
	// start is the first message that can be folded.
	start int
	facts []fact
	plans []planCall
	names names.Index
	// root is the folder that most paths share.
	root string
	// clock counts calls. Recency is measured in it, since formats differ in how many messages a call takes.
	clock int
}

// Read takes the facts from a history whose first start messages are never folded.
func Read(history []Message, start int) *Record {
	r := &Record{history: history, start: start}
	exchanges := pair(history)
	for at := start; at < len(history); at++ {
		for i, part := range history[at].Parts {
			switch {
			case part.Kind == chat.Call:
				r.addCall(at, part, exchanges[place{at, i}])
			case part.Kind == chat.Result && exchanges[place{at, i}] == nil:
				r.addMention(at, "a tool's output", clean(part.Text), names.Printed)
			case part.Kind == chat.Text && part.Author == chat.Human && (!part.Inline || exchanges[place{at, i - 1}].asksHuman()):
				text := excerpt.Redact(part.Text)
				r.add(fact{section: earlierRequests, key: text, from: at, at: at, text: text}, text, names.Said)
			case part.Kind == chat.Text && part.Author == chat.Model:
				r.addConclusion(at, part.Text, r.endsTurn(at))
			case part.Kind == chat.Text && part.Author == chat.Host:
				r.addHostText(at, clean(part.Text))
			case part.Kind == chat.Text || part.Kind == chat.Other:
				r.addMention(at, "an attachment", clean(part.Text), names.Printed)
			}
		}
	}
	r.root = settlePaths(r.facts).root
	return r
}

func clean(text string) string { return excerpt.Redact(excerpt.Plain(text)) }

// add notes a fact, and the names in the words that came with it.
func (r *Record) add(f fact, words string, channel names.Channel) {
	if f.handle == "" {
		f.handle = r.history[f.at].Handle
	}
	f.order, f.clock = len(r.facts), r.clock
	r.facts = append(r.facts, f)
	r.sight(words, channel)
}

// sight notes more names of the newest fact.
func (r *Record) sight(words string, channel names.Channel) {
	r.names.Add(words, names.Sighting{Source: len(r.facts) - 1, Channel: channel, Clock: r.clock})
}

func (r *Record) addMention(at int, where, words string, channel names.Channel) {
	r.add(fact{section: mentions, key: where, from: at, at: at, text: where}, words, channel)
}

func (r *Record) addConclusion(at int, text string, final bool) {
	if before, after, ok := strings.Cut(text, "</thinking>"); ok && strings.HasPrefix(before, "<thinking>") && strings.TrimSpace(after) != "" {
		text = after
	}
	text = strings.TrimSpace(clean(text))
	r.add(fact{section: narrative, key: text, from: at, at: at, text: text, final: final}, text, names.Said)
}

// endsTurn reports whether the agent made no call before someone else spoke.
func (r *Record) endsTurn(at int) bool {
	const longestReply = 8
	for _, message := range r.history[at:min(len(r.history), at+longestReply)] {
		if message.Role != chat.Assistant {
			break
		}
		if message.Has(chat.Call) {
			return false
		}
	}
	return true
}

var ruleFiles = []string{"AGENTS.md", "CLAUDE.md", "GEMINI.md", ".clinerules", ".roorules", ".cursorrules", "copilot-instructions.md"}

func (r *Record) addHostText(at int, text string) {
	f := fact{from: at, at: at, key: text, text: text}
	heading, _, _ := strings.Cut(text, "\n")
	switch {
	case chat.IsSummary(text):
		f.section, f.key = summary, ""
	case strings.HasPrefix(text, "# AGENTS.md"), heading == "<user_instructions>", heading == "<environment_context>":
		// A later version replaces an earlier one.
		f.section, f.key = rules, heading
	case r.history[at].Role == chat.System, heading == "<system-reminder>" && strings.Contains(text, "# claudeMd"):
		f.section = rules
	case !strings.HasPrefix(text, "<") && !strings.HasPrefix(text, "[Request interrupted"), strings.HasPrefix(text, "<command-name>"):
		f.section, f.key = notices, opening(text)
	default:
		r.addMention(at, "the host's notes", text, names.Printed)
		return
	}
	channel := names.Printed
	if f.section == summary {
		channel = names.Said
	}
	r.add(f, text, channel)
}

func (r *Record) addCall(at int, call chat.Part, x *exchange) {
	r.clock++
	act := x.action
	base := fact{from: at, at: at}
	output := ""
	if x.result != nil {
		outcome := action.OutcomeOf(act.Kind, *x.result)
		outcome.Output = clean(outcome.Output)
		base.at, base.outcome, output = x.resultAt, &outcome, outcome.Output
	}
	failed := base.outcome != nil && base.outcome.Failed
	if !failed && (act.Kind == action.Plan || strings.Contains(call.Args, `"task_progress"`)) {
		r.plans = append(r.plans, planCall{call, output, at})
	}
	for _, change := range act.Changes {
		f := base
		f.section, f.key, f.handle = changed, excerpt.Redact(change.Path), r.history[at].Handle
		f.text, f.deleted = clean(change.Added), change.Deleted
		if act.Kind == action.Shell {
			f.outcome = nil // the exit code is the last command's, not the write's
		}
		r.add(f, f.key+"\n"+clean(change.Text), names.Written)
	}
	viewed := len(act.Reads) > 0 && (act.Kind == action.Read || !failed && len(act.Reads) == 1 && len(act.Changes) == 0 && action.OnlyViews(act.Subject))
	for _, file := range act.Reads {
		f := base
		f.section, f.key = read, excerpt.Redact(file)
		r.add(f, f.key, names.Called)
	}
	switch {
	case viewed && len(act.Reads) == 1:
		r.sight(output, names.Read)
		if file := act.Reads[0]; !failed && slices.Contains(ruleFiles, path.Base(file)) {
			base.section, base.key, base.text = rules, file, "The file "+excerpt.Redact(file)+", as the agent read it:\n"+output
			r.add(base, "", names.Read)
		}
	case act.Kind == action.Edit && len(act.Changes) > 0:
		r.sight(output, names.Read)
	case act.Kind == action.Plan:
		r.addMention(at, "todo lists", clean(call.Text), names.Said)
	case act.Kind == action.Speak:
		r.addConclusion(at, act.Subject, true)
		r.sight(clean(call.Text)+"\n"+output, names.Printed)
	default:
		base.section, base.text = commands, clean(act.Subject)
		base.key = base.text
		if act.Kind == action.Shell {
			base.programs = action.Programs(base.text)
		}
		base.fault = faultOf(base)
		r.add(base, clean(call.Text), names.Called)
		r.sight(output, names.Printed)
	}
}

// faultOf returns the line that says what went wrong with a command. A pipe can hide a failure from the exit code.
func faultOf(f fact) string {
	if f.outcome == nil || !f.outcome.Failed && (len(f.programs) == 0 || !strings.ContainsAny(f.text, "|;\n") && f.outcome.Exit != "") {
		return ""
	}
	for line := range strings.Lines(f.outcome.Output) {
		if f.outcome.Failed && excerpt.IsError(line) || excerpt.IsVerdict(line) {
			return strings.TrimSpace(line)
		}
	}
	return ""
}
