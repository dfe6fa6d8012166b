package agent

// Limit is where an agent, left alone, would shorten its history or stop. A zero figure is unknown, or no limit.
type Limit struct {
	// Tokens is the size of a whole request, as the provider counts it.
	Tokens int
	// Chat is the size of the finished turns alone, for an agent that puts its open files after them.
	Chat int
}
