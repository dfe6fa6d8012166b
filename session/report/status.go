package report

import (
	"slices"
	"time"

	"condenser/experiments"
	"condenser/internal/chat"
	"condenser/session/archive"
	"condenser/session/budget"
)

// Status is all that a front end shows of a task.
type Status struct {
	archive.Listed
	WindowSource budget.WindowSource `json:"windowSource"`
	// WindowGuessed says that nothing is cut to fit the window until the provider has refused a request.
	WindowGuessed  bool          `json:"windowGuessed"`
	Economy        Economy       `json:"economy"`
	Share          float64       `json:"share"`
	WarnAt         int           `json:"warnAt"`
	CondenseAt     int           `json:"condenseAt"`
	Target         int           `json:"target"`
	Limit          int           `json:"limit"`
	Level          string        `json:"level"`
	Held           bool          `json:"held"`
	Summarizer     string        `json:"summarizer"`
	Summarizing    bool          `json:"summarizing"`
	SummaryReady   bool          `json:"summaryReady"`
	ReportedTokens *int          `json:"reportedTokens"`
	Ratio          float64       `json:"ratio"`
	Breakdown      Breakdown     `json:"breakdown"`
	TokensSaved    int           `json:"tokensSaved"`
	Cost           archive.Calls `json:"cost"`
	Net            Net           `json:"net"`
	Condensation   *Condensation `json:"condensation,omitempty"`
	Checkpoints    []Checkpoint  `json:"checkpoints"`
	Pins           []Pin         `json:"pins"`
	// Settings has the flag, and those of the other settings behind these figures that are not at their default.
	Settings []experiments.Value `json:"settings"`
	// Lowered says why CondenseAt is under what the threshold asks for.
	Lowered string `json:"lowered,omitempty"`
	// Launched says that `condenser run` has set the agent up.
	Launched bool `json:"launched,omitempty"`
	// TargetAsked is the target in the settings, where that had to be lowered.
	TargetAsked int      `json:"targetAsked,omitempty"`
	CanUndo     bool     `json:"canUndo"`
	Rewind      *Rewound `json:"rewind,omitempty"`
	// Instructions is the size of the host's instructions, such as rule files, which count as part of the fixed prompt.
	Instructions int    `json:"instructions,omitempty"`
	Unstored     string `json:"unstored,omitempty"`
	// AgentCompactions counts the times that the agent compacted by itself, and AgentLimit is where it is expected to again.
	AgentCompactions int `json:"agentCompactions,omitempty"`
	AgentLimit       int `json:"agentLimit,omitempty"`
	// Hosted is set where a plugin follows the task inside its agent.
	Hosted *Hosted `json:"hosted,omitempty"`
}

// Economy is what a status says of the prompt cache, and of condensing for money's sake.
type Economy struct {
	Enabled      bool               `json:"enabled"`
	CacheSeconds int                `json:"cacheSeconds"`
	CacheSource  budget.CacheSource `json:"cacheSource"`
	// These estimate what economy would have done while it was off. The saving is nil where prices are unknown.
	WouldHaveCondensed    int      `json:"wouldHaveCondensed"`
	WouldHaveSavedDollars *float64 `json:"wouldHaveSavedDollars"`
}

// Breakdown is what fills the window.
type Breakdown struct {
	System     int `json:"system"`
	Tools      int `json:"tools"`
	Condensed  int `json:"condensed"`
	Human      int `json:"human"`
	Assistant  int `json:"assistant"`
	ToolOutput int `json:"toolOutput"`
	Pictures   int `json:"pictures"`
	Host       int `json:"host"`
}

// Checkpoint is a named point to rewind to.
type Checkpoint struct {
	Name   string `json:"name"`
	Length int    `json:"length"`
	// After is the message that it follows, if there is one.
	After     string    `json:"after,omitempty"`
	CreatedAt time.Time `json:"createdAt"`
}

// Pin is a message or note that survives every condensation.
type Pin struct {
	Handle   string `json:"handle"`
	Preview  string `json:"preview"`
	Tokens   int    `json:"tokens"`
	Pictures int    `json:"pictures,omitempty"`
	// Redacted says that it is carried without what looks like a secret.
	Redacted bool `json:"redacted,omitempty"`
	// Repeated says that the agent keeps its own context, with a cut copy of the message. It is sent only the rest.
	Repeated bool `json:"repeated,omitempty"`
}

// Remarks follow a pin, after a space, unless it is sent once and word for word.
func (p Pin) Remarks() string {
	if p.Repeated {
		return Redaction(p.Redacted) + " (the agent keeps its cut copy, and gets the rest with your next message)"
	}
	return Redaction(p.Redacted)
}

// PictureCaveat is a sentence on pinned pictures for the user of an agent that takes only text from us, or is empty.
func (s Status) PictureCaveat() string {
	if s.Hosted == nil || !slices.ContainsFunc(s.Pins, func(pin Pin) bool { return pin.Pictures > 0 }) {
		return ""
	}
	return " This agent's compaction takes only text, so after it the model is told to read a pinned picture with condenser_read."
}

// Rewound is a task's last rewind, while it can be undone or once it has been cancelled.
type Rewound struct {
	// Handle is where the history ended before. Rewinding to it undoes the rewind.
	Handle string `json:"handle"`
	// Cancelled says that the agent has sent the later messages again.
	Cancelled bool `json:"cancelled"`
}

// Status reads none of the history, and so is quick.
func (t Task) Status() Status {
	b, tokens := t.Budget, t.Budget.Tokens()
	s := Status{
		Listed:       archive.Listed{Summary: t.Summary(), Bytes: t.Bytes(), AutoCondenseContext: b.Settings.AutoCondenseContext},
		WindowSource: b.Window.Source, WindowGuessed: b.Window.Guessed, Share: float64(tokens) / float64(b.Window.Size), Level: "ok",
		WarnAt: b.WarnAt, CondenseAt: b.CondenseAt, Target: b.Target, TargetAsked: b.TargetAsked, Limit: b.ExpectedLimit,
		Held: b.Held, Economy: t.economy(),
		Summarizer: t.Summarizer, Summarizing: t.Summarizing, SummaryReady: t.SummaryReady, Unstored: t.Unstored,
		Ratio: b.Ratio(), Breakdown: t.breakdown(), Instructions: b.Scale(b.Local.Instructions), TokensSaved: b.Pace.Removed, Cost: t.Spent(),
		Checkpoints: t.checkpoints(), Pins: []Pin{}, AgentCompactions: b.AgentCompactions, AgentLimit: b.LimitOfAgent(),
	}
	s.Settings, s.Lowered, s.Launched = t.settings(), t.lowered(), b.Launched
	s.Net.add(t)
	s.Tokens, s.Window = tokens, b.Window.Size
	if tokens >= b.CondenseAt {
		s.Level = "full"
	} else if tokens >= b.WarnAt {
		s.Level = "warning"
	}
	if b.Anchored {
		s.ReportedTokens = new(b.Counting.Anchor.Reported)
	}
	if active := t.Active(); active != nil {
		// The true size after an undo would take reading the history.
		s.Condensation, s.CanUndo = new(Describe(t.ID(), active)), b.CheckUndo(tokens+active.Saved()) == nil
	}
	if from, cancelled := t.LastRewind(); from != 0 {
		s.Rewind = &Rewound{archive.Handle(from), cancelled}
	}
	for _, pin := range t.Pins() {
		s.Pins = append(s.Pins, Pin{pin.Handle, pin.Preview, pin.Tokens, pin.Pictures, pin.Redacted, t.IsHosted() && t.WasCutBefore(pin)})
	}
	if t.IsHosted() {
		s.CanUndo = t.IsPending()
		s.Hosted = &Hosted{Due: b.Due(), AddsOnly: b.Hosting.AddsOnly, OnlyByHand: b.Hosting.OnlyByHand, Undo: UndoAdvice(s.Agent)}
		s.Hosted.Meter = s.Meter("", s.Outlook())
	}
	return s
}

func (t Task) economy() Economy {
	lifetime, source := t.Budget.CacheLifetime()
	condensations, saved := t.Budget.WouldHaveSaved(t.Spent())
	return Economy{t.Budget.UsesEconomy(), int(lifetime.Seconds()), source, condensations, saved}
}

func (t Task) checkpoints() []Checkpoint {
	list := []Checkpoint{}
	for _, c := range t.Checkpoints() {
		list = append(list, Checkpoint{c.Name, c.Length, handleOrNone(c.Tip), c.CreatedAt})
	}
	return list
}

func (t Task) breakdown() (b Breakdown) {
	context, scale := t.Context(), t.Budget.Scale
	rest := context.Messages[context.Leading:]
	if t.HasCondensedMessage() {
		at := max(0, slices.IndexFunc(rest, (*chat.Message).IsCondensed))
		b.Condensed, rest = scale(rest[at].Tokens()), slices.Concat(rest[:at], rest[at+1:])
	}
	var sum chat.Size
	for _, message := range rest {
		size := message.Size()
		sum = chat.Size{Human: sum.Human + size.Human, Host: sum.Host + size.Host, Model: sum.Model + size.Model, Tool: sum.Tool + size.Tool, Pictures: sum.Pictures + size.Pictures}
	}
	b.Tools, b.Human, b.Assistant = scale(t.Setup().Preamble.Tools), scale(sum.Human), scale(sum.Model)
	b.ToolOutput, b.Pictures, b.Host = scale(sum.Tool), scale(sum.Pictures), scale(sum.Host)
	// What the provider counts and we don't see is taken for the system prompt.
	b.System = max(0, t.Budget.Tokens()-b.Tools-b.Condensed-b.Human-b.Assistant-b.ToolOutput-b.Pictures-b.Host)
	return b
}
