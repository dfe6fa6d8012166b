package ledger

import (
	"cmp"
	"path"
	"regexp"
	"slices"
	"strings"

	"condenser/condense/digest"
	"condenser/condense/excerpt"
	"condenser/condense/prose"
	"condenser/condense/work"
	"condenser/internal/chat"
	"condenser/internal/tokens"
)

// A guide is a text that the agent set out to follow. A later one with the same key replaces it.
type guide struct {
	extract
	key, label string
	// isOld marks one of several requests ago, and isCarried a skill that stands among the host's instructions.
	isOld, isCarried bool
}

// skillFile is the name that the Agent Skills format gives to a skill's instructions.
const skillFile = "SKILL.md"

// The keys of every plan and of every command's prompt.
const thePlan, theCommand = "plan", "command"

func (r *Record) addGuide(text extract, key, label string) *guide {
	g := &guide{extract: text, key: key, label: label}
	r.guides = append(r.guides, g)
	return g
}

// addGuides notes the plan that a call proposed, or the skill or the rules that it fetched.
func (r *Record) addGuides(call work.Call) {
	act := call.Action
	if act.Purpose == chat.Proposing {
		r.addProposal(call)
		return
	}
	if call.Outcome == nil || call.Outcome.Ending.WentWrong() {
		return
	}
	output := func() extract { return r.extract(call.Answered.At, call.Outcome.Output) }
	switch {
	case act.Purpose == chat.Switching:
		r.modeChanged = call.Answered.At
	case act.Purpose == chat.Loading && strings.Contains(call.Outcome.Output, "\n"):
		r.addGuide(output(), clean(act.Subject), "The skill that `"+excerpt.Line(clean(act.Subject), short)+"` loaded")
	case len(act.Changes) > 0:
		r.notePlanFile(call)
	}
	for _, file := range act.Reads {
		file = path.Clean(strings.ReplaceAll(clean(file), `\`, "/"))
		isAlone := len(act.Reads) == 1 && (act.Purpose == chat.Reading || act.OnlyViews)
		switch name := path.Base(file); {
		case name == skillFile:
			r.addGuide(output(), file, "The skill "+excerpt.Line(file, medium)+", in the output of the call that read it")
		case isAlone && call.Part.Interpreter.IsRuleFile(name):
			r.ruleFiles = append(r.ruleFiles, &guide{extract: output(), key: file, label: "The file " + excerpt.Line(file, medium) + ", as the agent read it"})
		case isAlone:
			lead := call.Answered.Handle + " read " + excerpt.Line(file, medium)
			r.reads = append(r.reads, &digest.Passage{Source: digest.Looked, At: call.Answered.At, Lead: lead, Text: call.Outcome.Output})
		}
	}
}

// addInstruction notes a skill or a command's prompt. The host's other instructions are carried whole, before the ledger.
func (r *Record) addInstruction(at int, notice chat.Notice) {
	if strings.HasPrefix(notice.Key, chat.SkillKey+" ") {
		r.addGuide(r.extract(at, notice.Text), notice.Key, "A skill that was loaded for an earlier request").isCarried = r.history[at].BeforeHandover == nil
	}
	if r.command != nil && notice.Unplaced {
		r.addGuide(r.extract(at, notice.Text), theCommand, "What the command "+excerpt.Line(r.command.text, medium)+" asked for")
		r.lapsed[instruction{at, notice.Key}] = true
	}
}

// addInheritedPrompt notes a command's prompt in a message of an earlier session, which has lost it with the host's instructions.
// The prompt comes at once after the command, and what follows that is the host's own.
func (r *Record) addInheritedPrompt(at int) {
	message := r.history[at].BeforeHandover
	if r.command == nil || message.Role != chat.User || at > r.command.At+1 || slices.ContainsFunc(r.guides, func(g *guide) bool { return g.At >= r.command.At }) {
		return
	}
	isAfterCommand := at > r.command.At
	for _, part := range message.Parts {
		if part.Kind != chat.Text || part.Author != chat.Host {
			continue
		}
		notice := part.Notices()[0]
		if isAfterCommand && notice.Kind == chat.Instruction {
			r.addInstruction(at, notice)
			return
		}
		isAfterCommand = isAfterCommand || notice.Kind == chat.Command
	}
}

// addProposal notes a plan that a call put to the human.
func (r *Record) addProposal(call work.Call) {
	outcome, plan := call.Outcome, r.extract(call.Made.At, call.Action.Subject)
	if outcome == nil || (outcome.Ending.WentWrong() && outcome.Ending != chat.Held) {
		r.addSpeech(plan, true)
		return
	}
	if outcome.Ending == chat.Returned && turnedDown.MatchString(outcome.Output) {
		r.addSpeech(plan, true)
		r.relayed = append(r.relayed, r.extract(call.Answered.At, outcome.Output))
		return
	}
	label := "The plan that was accepted in " + call.Answered.Handle
	if outcome.Ending != chat.Succeeded {
		label = "A plan that may not have been accepted; the answer in " + call.Answered.Handle + " was “" + excerpt.Line(clean(outcome.Output), 2*short) + "”"
	} else if call.Action.EndsMode {
		r.modeChanged = call.Answered.At
	}
	if outcome.Plan != "" {
		plan = r.extract(call.Answered.At, outcome.Plan)
	}
	if !strings.Contains(plan.text, " ") { // the call holds no plan, or only its path
		plan.text = cmp.Or(clean(strings.Join(r.planFile.edits, "\n[A later edit of the plan's file wrote:]\n")), plan.text)
	}
	r.addGuide(plan, thePlan, label)
}

// A planFile is the file that the agent changed last, with what it wrote there if the path says that it is a plan.
type planFile struct {
	path  string
	edits []string
}

func (r *Record) notePlanFile(call work.Call) {
	change := call.Action.Changes[len(call.Action.Changes)-1]
	if change.Path != r.planFile.path {
		r.planFile = planFile{path: change.Path}
	}
	if planWord.MatchString(change.Path) {
		r.planFile.edits = append(r.planFile.edits, change.Added)
	}
}

var (
	planTag  = regexp.MustCompile(`<(\w*plan\w*)>`)
	planStep = regexp.MustCompile(`(?m)^\s*(?:#+ |\*\*)?(?:\pL+ )?\d+[.):]`)
	// turnedDown is the first sentence of an answer that no profile knows.
	turnedDown = regexp.MustCompile(`(?i)^[^.:\n]{0,60}\b(?:not (?:been )?(?:approved?|accept(?:ed)?)|rejected|declined|denied)\b`)
	planWord   = regexp.MustCompile(`(?i)\bplan|\bpiano\b|план|计划|方案|計画|プラン|계획`)
)

// findSpokenPlans takes the agent's words for a plan if they have the shape of one, the human agreed, and the agent then set to work.
func (r *Record) findSpokenPlans() {
	const fewestSteps = 3
	var tagged *speech
	for n, t := range r.turns {
		said := t.follows
		if said != nil && planTag.MatchString(said.text) {
			tagged = said
		} else if tagged != nil && planWord.MatchString(t.text) {
			said = tagged // it was talked over first
		}
		callsByNextTurn := r.calls
		if n+1 < len(r.turns) {
			callsByNextTurn = r.turns[n+1].calls
		}
		if said == nil || !approves(t.text) || (callsByNextTurn == t.calls && !isAssent(t.text)) {
			continue
		}
		hasSteps := len(planStep.FindAllStringIndex(said.text, fewestSteps)) == fewestSteps
		if said == tagged || (hasSteps && planWord.MatchString(said.text+t.text)) {
			said.isGuide, tagged = true, nil
			r.addGuide(said.extract, thePlan, "The agent's plan, to which the human replied in "+t.Handle)
		}
	}
	slices.SortStableFunc(r.guides, func(a, b *guide) int { return a.At - b.At })
}

// dropPlans forgets the plans that the human has since told the agent to drop.
func (r *Record) dropPlans() {
	for _, t := range slices.Backward(r.turns) {
		if order := orderToDrop.FindString(prose.Opening(t.text)); planWord.MatchString(order) {
			r.guides = slices.DeleteFunc(r.guides, func(g *guide) bool { return g.key == thePlan && g.At < t.At })
			return
		}
	}
}

// ageGuides marks what was followed several requests ago. A command's prompt lasts for its own request.
func (r *Record) ageGuides() {
	const requestsToOutlive = 4
	later, turns := 0, r.turns
	for _, g := range slices.Backward(r.guides) {
		for ; len(turns) > 0 && turns[len(turns)-1].At > g.At; turns = turns[:len(turns)-1] {
			if turns[len(turns)-1].kind == request {
				later++
			}
		}
		g.isOld = later > requestsToOutlive || (g.key == theCommand && later > 0)
		if g.isOld {
			r.lapsed[instruction{g.At, g.key}] = true
		}
	}
}

// Followed is the size of what the agent works by: the live request, and the plan and skills that the ledger must quote.
func (r *Record) Followed() (size int) {
	for _, t := range r.liveTurns() {
		size += tokens.Count(t.text)
	}
	for _, g := range newest(r.guides, func(g *guide) string { return g.key }) {
		if !g.isOld && !g.isCarried {
			size += tokens.Count(g.text)
		}
	}
	return size
}

// HasLapsed reports whether its surroundings have put an instruction of the host's out of force:
// it is the prompt of a slash command, a mode that a call has ended since, or a skill of long ago.
func (r *Record) HasLapsed(at int, notice chat.Notice) bool {
	if notice.Key == chat.ModeKey {
		return at < r.modeChanged
	}
	return r.lapsed[instruction{at, notice.Key}]
}

// An instruction is one of the host's, by its message and its key.
type instruction struct {
	at  int
	key string
}

// foreignFolder is where other people's code is kept.
var foreignFolder = regexp.MustCompile(`(?:^|/)(?:node_modules|vendor|third[_-]party|(?:site|dist)-packages|\.?venv|pkg/mod|\.cargo|\.cache|gems|Pods|deps|tmp)(?:/|$)|^\.\./.*[^./]`)

// governs reports whether a rule file is the project's, and not a dependency's or a neighbour's that was read as an example.
func (r *Record) governs(file string) bool {
	folder, root := path.Dir(file), r.work.Root()
	if root != "" && path.IsAbs(folder) {
		if strings.HasPrefix(root, folder+"/") {
			return true
		}
		if !strings.HasPrefix(folder, root) {
			return r.work.ChangedUnder(folder)
		}
	}
	return !foreignFolder.MatchString(strings.TrimPrefix(folder, root)) || r.work.ChangedUnder(folder)
}
