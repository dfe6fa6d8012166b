package chat

// Evidence is what a verdict rests on: who wrote a text, or how a call ended. A greater value outranks a lesser one.
type Evidence uint8

const (
	// Guessed goes by the shape of a text. It never gives authority, and never asserts an outcome.
	Guessed Evidence = iota
	// Profiled goes by the exact wording of a known agent.
	Profiled
	// Stated is what the format or the host says outright: a role, an error flag, an exit code, a record's field.
	Stated
)
