package tokens

// wordReach is how many bytes a cut looks ahead for the end of the word that it would split.
const wordReach = 2 * longestToken

// Head returns the longest prefix of text within limit tokens. It never splits a rune, and its cost
// follows the size of the result.
func Head(text string, limit int) string {
	c := cut{text: text, room: limit}
	return c.span(0, c.longest())
}

// Tail is Head for the end of the text.
func Tail(text string, limit int) string {
	c := cut{text: text, room: limit, fromEnd: true}
	return c.span(0, c.longest())
}

// cut searches for the longest end of a text that fits. Sizes are bytes from that end.
type cut struct {
	text    string
	fromEnd bool
	settled int // a seam known to fit: what lies before it is never counted again
	room    int // tokens left after settled
}

func (c *cut) longest() int {
	if c.room <= 0 {
		return 0
	}
	good, bad := 0, len(c.text)+1
	for stride := 4 * min(c.room, len(c.text)); bad-good > 1; {
		size := good + min(stride, (bad-good)/2)
		if bad > len(c.text) {
			size = min(good+stride, len(c.text))
			stride *= 2
		}
		if c.fits(size) {
			good = size
		} else {
			bad = size
		}
	}
	// Half a word can cost more than the whole of it, so a size past the first misfit may fit again.
	for size := max(bad, c.settled); size <= min(len(c.text), c.settled+wordReach); size++ {
		if c.fits(size) {
			good = size
		} else if c.isSeam(size) {
			break
		}
	}
	return good
}

// fits reports whether the first size bytes are within the limit, and settles as much of them as it can.
func (c *cut) fits(size int) bool {
	if size <= c.settled {
		return true
	}
	seam := size
	for seam > c.settled && !c.isSeam(seam) {
		seam--
	}
	cost := Count(c.span(c.settled, seam))
	if cost > c.room {
		return false
	}
	c.settled, c.room = seam, c.room-cost
	return Count(c.span(seam, size)) <= c.room
}

func (c *cut) isSeam(size int) bool {
	if size == len(c.text) {
		return true
	}
	if c.fromEnd {
		size = len(c.text) - size
	}
	return isSeam(c.text, size)
}

// span returns the text between two sizes, less a rune that the larger one would split.
func (c *cut) span(from, to int) string {
	if !c.fromEnd {
		return c.text[from:runeStart(c.text, to)]
	}
	start := len(c.text) - to
	for runeStart(c.text, start) != start {
		start++
	}
	return c.text[start : len(c.text)-from]
}
