package session

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"condenser/internal/chat"
	"condenser/session/summary"
)

const (
	titleLength   = 80
	previewLength = 240
)

// excerpt is the start of a text, on one line and free of control characters.
func excerpt(text string, length int) string {
	text = strings.TrimSpace(text)
	start := text[:min(len(text), length*utf8.UTFMax*2)]
	runes := []rune(strings.Join(strings.FieldsFunc(start, func(r rune) bool { return unicode.IsSpace(r) || unicode.IsControl(r) }), " "))
	if len(runes) > length || len(start) < len(text) {
		return string(runes[:min(len(runes), length-1)]) + "…"
	}
	return string(runes)
}

// inForce lists the condensation in force and those that it built on, newest first.
func (t *task) inForce() []*record {
	var chain []*record
	for r := t.active(); r != nil; r = t.record(r.Previous) {
		chain = append(chain, r)
	}
	return chain
}

func (t *task) summary() TaskSummary {
	bytes, _ := t.file.Stat()
	return t.currentSummary().public(bytes)
}

func (t *task) currentSummary() storedSummary {
	s := t.head.Summary
	s.Model, s.Length, s.Tokens, s.Window = t.head.Model.ID, len(t.branch), t.tokens(), t.policy().window
	s.Condensations = len(t.inForce())
	return s
}

func (t *task) status() Status {
	p := t.policy()
	s := Status{
		TaskSummary: t.summary(), WindowSource: p.windowSource, WindowGuessed: p.windowGuessed, Level: "ok",
		WarnAt: p.warnAt, CondenseAt: p.condenseAt, Target: p.target, Limit: p.expectedLimit, Economy: t.economyStatus(p),
		AutoCondenseContext: p.settings.AutoCondenseContext, Held: t.head.Held,
		Summarizer: t.summarizerInForce(), Summarizing: t.lease() != nil, Ratio: t.ratio(), Cost: t.spent(),
		Checkpoints: []Checkpoint{}, Pins: []Pin{},
	}
	s.Unstored, s.AgentCompactions, s.AgentLimit = t.unstored(), t.head.AgentCompactions, t.agentLimit()
	s.Instructions = t.scale(t.view.instructions)
	s.TargetAsked, s.CanUndo, s.Rewind = p.targetAsked, t.canUndo(p), t.rewound()
	s.Share, s.Breakdown = float64(s.Tokens)/float64(p.window), t.breakdown()
	if s.Tokens >= p.condenseAt {
		s.Level = "full"
	} else if s.Tokens >= p.warnAt {
		s.Level = "warning"
	}
	if d := t.draft(); d != nil {
		s.SummaryReady = d.Failure == ""
	}
	if a := t.anchor(); a != nil {
		s.ReportedTokens = new(a.Reported)
	}
	if r := t.active(); r != nil {
		s.Condensation = new(r.public(t.id))
	}
	for _, r := range t.inForce() {
		s.TokensSaved += r.TokensBefore - r.TokensAfter
	}
	for _, c := range t.head.Checkpoints {
		s.Checkpoints = append(s.Checkpoints, c.public())
	}
	for _, pinned := range t.pins() {
		s.Pins = append(s.Pins, pinned.public())
	}
	return s
}

// spent is the cost of every summary call made for the task, used or not.
func (t *task) spent() summary.Spend {
	total := t.head.Unbilled.public()
	for _, r := range t.records {
		total = total.Plus(r.Cost.storedSpend.public())
	}
	if total.Calls == 0 {
		total.Dollars = new(0.0)
	}
	return total
}

func (t *task) breakdown() Breakdown {
	var b Breakdown
	var sum chat.Size
	rest := t.view.messages[t.view.leading:]
	isCondensed := func(message *chat.Message) bool { return strings.HasPrefix(message.Plain(), chat.CondensedTag) }
	if t.shown().Text != "" {
		at := max(0, slices.IndexFunc(rest, isCondensed))
		b.Condensed, rest = t.scale(rest[at].Tokens()), slices.Concat(rest[:at], rest[at+1:])
	}
	for _, message := range rest {
		size := message.Size()
		sum = chat.Size{Human: sum.Human + size.Human, Host: sum.Host + size.Host, Model: sum.Model + size.Model, Tool: sum.Tool + size.Tool, Pictures: sum.Pictures + size.Pictures}
	}
	b.Tools, b.Human, b.Assistant = t.scale(t.head.Frame.Tools), t.scale(sum.Human), t.scale(sum.Model)
	b.ToolOutput, b.Pictures, b.Host = t.scale(sum.Tool), t.scale(sum.Pictures), t.scale(sum.Host)
	// What the provider counts and we don't see is taken for the system prompt.
	b.System = max(0, t.tokens()-b.Tools-b.Condensed-b.Human-b.Assistant-b.ToolOutput-b.Pictures-b.Host)
	return b
}

// condensations lists those made along the current branch, oldest first, undone ones too.
func (t *task) condensations() []Condensation {
	list := []Condensation{}
	inForce := t.inForce()
	for i := range t.records {
		r := &t.records[i]
		if applies := slices.Contains(inForce, r); applies || t.holds(r.Tip) {
			list = append(list, r.public(t.id))
			list[len(list)-1].Undone = !applies
		}
	}
	return list
}
