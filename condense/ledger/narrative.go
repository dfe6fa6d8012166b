package ledger

// Narrative is what a model, or the user, wrote of a history. The builtin fills the gaps between its chapters.
type Narrative struct {
	// Chapters are in order, and don't overlap.
	Chapters []Chapter
	// Now says where things stood at the end of the last chapter. It may be empty.
	Now string
}

// Chapter tells of the messages of a history from From up to, but not including, To.
type Chapter struct {
	From, To int
	Text     string
}

// Covers is where the last chapter ends, or 0.
func (n Narrative) Covers() int {
	if len(n.Chapters) == 0 {
		return 0
	}
	return n.Chapters[len(n.Chapters)-1].To
}

// Text is all of it.
func (n Narrative) Text() (text string) {
	for _, chapter := range n.Chapters {
		text += chapter.Text + "\n\n"
	}
	return text + n.Now
}
