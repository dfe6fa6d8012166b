package session

import "fmt"

// focusRereading is how many tokens of what is already narrated a model reads again for a focus.
// The last narrative may have dropped just what the focus is about.
const focusRereading = 200_000

// wantsRewrite reports whether an order has a say in the condensed message. That is worth writing anew with nothing to gain in size.
func (t *task) wantsRewrite(o order) bool {
	return t.head.Active != 0 && (o.focus != "" || o.edited != nil)
}

// summaryStart is how many of the first length messages a summary job need not read.
func (t *task) summaryStart(length int, focus string) int {
	from, size := length, 0
	readBack := func(floor, most int) {
		for ; from > floor && size < most; from-- {
			size += t.node(t.tipAt(from)).Size.Total()
		}
	}
	readBack(t.narrated(), maxSummaryInput)
	if focus != "" {
		readBack(t.leading(), focusRereading)
	}
	return from
}

// focusSentence says how far a condensation followed its focus.
func (c Condensation) focusSentence() string {
	switch {
	case c.Focus == "":
		return ""
	case c.Method == MethodModel:
		return fmt.Sprintf(" Its focus is “%s”.", c.Focus)
	}
	return fmt.Sprintf(" No model wrote this summary, so the focus “%s” only favours the facts that hold its words.", c.Focus)
}
