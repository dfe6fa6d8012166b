package archive

import "slices"

// Marks says what has become of a message.
type Marks struct {
	// Folded says that a condensation or the agent's own compaction stands for it, and Cut that the context has it shortened.
	Folded bool `json:"folded,omitempty"`
	Cut    bool `json:"cut,omitempty"`
	// Dropped is for the whole message, and DroppedLines lists the lines that are dropped from one that is not.
	Dropped      bool     `json:"dropped,omitempty"`
	DroppedLines []string `json:"droppedLines,omitempty"`
	Erased       bool     `json:"erased,omitempty"`
}

// Marks returns a function that gives a node's marks.
func (s *Snapshot) Marks() func(number int) Marks {
	inPast := s.InPast()
	return func(number int) Marks {
		h := s.hidden[number]
		isCut := s.isCut(number)
		marks := Marks{Cut: isCut, Dropped: h.isWhole, Erased: s.Node(number).Erased != ""}
		marks.Folded = inPast(number) && !isCut && (!s.Holds(number) || s.Lacks(number))
		for _, drop := range s.head.Drops {
			if !h.isWhole && slices.Contains(h.by, drop.Handle) {
				marks.DroppedLines = append(marks.DroppedLines, drop.Line)
			}
		}
		return marks
	}
}

// Words names the marks that are set.
func (m Marks) Words() (words []string) {
	for at, isSet := range []bool{m.Folded, m.Cut, m.Dropped, m.DroppedLines != nil, m.Erased} {
		if isSet {
			words = append(words, []string{"folded", "cut", "dropped", "line dropped", "erased"}[at])
		}
	}
	return words
}
