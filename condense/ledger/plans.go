package ledger

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"condenser/condense/excerpt"
	"condenser/condense/names"
	"condenser/internal/chat"
)

// skillFile is the name that the Agent Skills format gives to a skill's instructions.
const skillFile = "SKILL.md"

// The keys of every plan and of every command's prompt, since a new one replaces the one before.
const thePlan, theCommand = "plan", "command"

// addPlan notes a text that the agent set out to follow.
func (r *Record) addPlan(f fact, key, label string) {
	f.section, f.key, f.label, f.outcome = plans, key, label, nil
	r.add(f, f.text, names.Said)
}

// addProposal notes a plan that a call put to the human.
func (r *Record) addProposal(f fact, x *exchange) {
	if f.outcome == nil || (f.failed() && f.ended() != chat.Held) {
		if x.action.Subject != "" {
			r.addConclusion(f.from, x.action.Subject, true)
		}
		f.section, f.key, f.text = commands, x.call.Tool, x.call.Tool
		r.add(f, "", names.Called)
		return
	}
	label := "The plan that was accepted in " + r.history[f.at].Handle
	if f.ended() != chat.Succeeded {
		label = "A plan that may not have been accepted; the answer in " + r.history[f.at].Handle + " was “" + excerpt.Line(f.outcome.Output, 2*short) + "”"
	} else if x.action.EndsMode {
		r.stand(aboutMode, "The last change of mode", fact{from: f.from, at: f.at, text: x.call.Tool, outcome: f.outcome})
	}
	f.text = clean(cmp.Or(f.outcome.Plan, x.action.Subject))
	if f.outcome.Plan == "" {
		f.handle = r.history[f.from].Handle
	}
	if written := r.planFile(); written != "" && !strings.Contains(f.text, " ") {
		f.text = written // the call holds no plan, or only its path
	}
	r.addPlan(f, thePlan, label)
}

// planFile returns what the agent wrote into the file that it changed last, if the path says that it is a plan.
func (r *Record) planFile() string {
	var file string
	var edits []string
	for _, f := range slices.Backward(r.facts) {
		if f.section != changed || f.failed() {
			continue
		}
		file = cmp.Or(file, f.key)
		if f.key != file || !planWord.MatchString(file) {
			break
		}
		edits = append(edits, f.text)
	}
	slices.Reverse(edits)
	return strings.Join(edits, "\n[A later edit of the plan's file wrote:]\n")
}

var (
	planTag  = regexp.MustCompile(`<(\w*plan\w*)>`)
	planStep = regexp.MustCompile(`(?m)^\s*(?:#+ |\*\*)?(?:\pL+ )?\d+[.):]`)
	planWord = regexp.MustCompile(`(?i)\bplan|\bpiano\b|план|计划|方案|計画|プラン|계획`)
)

// notePlanBefore takes what the agent last said for a plan if it has the shape of one, and a turn sends it to work.
func (r *Record) notePlanBefore(reply fact) {
	const fewestSteps, longestGoAhead = 3, 200
	said := r.lastWords
	if !planTag.MatchString(said.text) && r.taggedPlan.final && planWord.MatchString(reply.text) && isShort(reply.text) {
		said = r.taggedPlan // it was talked over first
	}
	if !said.final || len(reply.text) > longestGoAhead || isQuestion(reply.text) {
		return
	}
	hasSteps := len(planStep.FindAllStringIndex(said.text, fewestSteps)) == fewestSteps
	isPlan := planTag.MatchString(said.text) || (hasSteps && planWord.MatchString(firstLine(said.text)+lastParagraph(said.text)+reply.text))
	takesItUp := agreesFirst(reply.text) || planWord.MatchString(reply.text)
	if !isPlan || !takesItUp {
		return
	}
	r.taggedPlan = fact{}
	// It stands as a plan, and not also as a remark.
	r.facts[said.order].section, r.facts[said.order].key = plans, thePlan
	r.facts[said.order].label = "The agent's plan, to which the human replied in " + r.history[reply.at].Handle
}

// agePlans marks what was followed several requests ago. A command's prompt lasts for its own request.
func (r *Record) agePlans() {
	const requestsToOutlive = 4
	later, loadedAgain := 0, map[string]bool{}
	for i := range slices.Backward(r.facts) {
		switch f := &r.facts[i]; {
		case f.turn != nil && f.turn.kind == request:
			later++
		case f.section == plans && f.key == theCommand:
			f.minor = later > 1
		case f.section == plans:
			f.minor = later > requestsToOutlive
			f.carried = f.carried && (!f.minor || loadedAgain[f.key])
			loadedAgain[f.key] = true
		}
	}
}

func (d *draft) writePlan(e *entry, size int) string {
	return "[" + e.handle + "] " + e.label + ":\n" + excerpt.Escape(trimProse(e.text, size))
}

// Lapsed returns a test for the host's instructions that their surroundings have put out of force:
// the prompt of a slash command, which lasts for one request, a mode that a call has ended since, and a skill of long ago.
func (r *Record) Lapsed() func(at int, notice chat.Notice) bool {
	history, modeChanged := r.history, -2
	type skill struct {
		at  int
		key string
	}
	isOld, prompts := map[skill]bool{}, map[int]map[string]bool{}
	for _, f := range r.facts {
		if f.section == plans && f.minor {
			isOld[skill{f.at, f.key}] = true
		}
	}
	return func(at int, notice chat.Notice) bool {
		if strings.HasPrefix(notice.Key, chat.SkillKey+" ") {
			return isOld[skill{at, notice.Key}]
		}
		if notice.Key != chat.ModeKey {
			if notice.Unplaced && prompts[at] == nil {
				prompts[at] = promptsOfCommands(history, at)
			}
			return notice.Unplaced && prompts[at][notice.Text]
		}
		if modeChanged < -1 {
			modeChanged = lastModeChange(history)
		}
		return at < modeChanged
	}
}

func lastModeChange(history []Message) int {
	last := -1
	for _, x := range pair(history) {
		if x == nil || x.result == nil || (!x.action.EndsMode && x.action.Purpose != chat.Switching) {
			continue
		}
		ending := x.result.Outcome(x.action.Action).Ending
		if ending == chat.Succeeded || (!x.action.EndsMode && !ending.WentWrong()) {
			last = max(last, x.resultAt)
		}
	}
	return last
}

// promptsOfCommands marks the host's texts in a message just before which a slash command stands and no turn of the human's own.
func promptsOfCommands(history []Message, at int) map[string]bool {
	prompts, follows := map[string]bool{}, false
	for _, message := range history[max(0, at-2) : at+1] {
		clear(prompts)
		follows = follows && message.Role == chat.User
		for _, part := range message.Parts {
			if message.Role != chat.User || part.Kind != chat.Text || part.Author != chat.Host || part.Inline {
				continue
			}
			notice := part.Notices()[0]
			prompts[notice.Text] = follows
			follows = notice.Kind == chat.Command || (follows && notice.Kind != chat.Event)
		}
	}
	return prompts
}
