package ledger

import (
	"iter"
	"slices"

	"condenser/internal/tokens"
)

// A purchase adds to a draft step by step, and yields after each step whether it fitted.
type purchase func(*draft) iter.Seq[bool]

// A buyer is a priority while its tier is being spent on.
type buyer struct {
	next                func() (fitted, more bool)
	weight, most, spent int
}

// spendOn works through tiers until a step doesn't fit, and reports whether all did.
// Smaller steps further on might still fit, but a larger room would then have to give them up.
func (d *draft) spendOn(tiers []tier) bool {
	for _, priorities := range tiers {
		if !d.spendOnTier(priorities) {
			return false
		}
	}
	return true
}

func (d *draft) spendOnTier(priorities tier) bool {
	var buyers []*buyer
	for _, p := range priorities {
		next, stop := iter.Pull(p.buy(d))
		defer stop()
		buyers = append(buyers, &buyer{next: next, weight: p.weight, most: p.most(d)})
	}
	for len(buyers) > 0 {
		behind := slices.MinFunc(buyers, func(a, b *buyer) int { return a.spent*b.weight - b.spent*a.weight })
		before := d.left
		fitted, more := behind.next()
		if more && !fitted {
			return false
		}
		behind.spent += before - d.left
		if !more || behind.spent >= behind.most {
			buyers = slices.DeleteFunc(buyers, func(b *buyer) bool { return b == behind })
		}
	}
	return true
}

// grow brings all entries to one size after another.
func grow(what selection, sizes ...int) purchase {
	return func(d *draft) iter.Seq[bool] {
		return d.growTo(what(d), sizes, func(*entry) int { return whole })
	}
}

// prose grows the human's turns until all but their pastes is shown.
func prose(what selection, sizes ...int) purchase {
	return func(d *draft) iter.Seq[bool] {
		return d.growTo(what(d), sizes, d.proseSize)
	}
}

func (d *draft) proseSize(e *entry) int {
	if _, known := d.proseSizes[e]; !known {
		d.proseSizes[e] = proseSize(e.text)
	}
	return d.proseSizes[e]
}

func (d *draft) growTo(entries []*entry, sizes []int, largest func(*entry) int) iter.Seq[bool] {
	return func(yield func(bool) bool) {
		for _, size := range sizes {
			for _, e := range entries {
				size := min(size, largest(e))
				if size <= e.size {
					continue
				}
				fitted := d.resize(e, size)
				if !fitted && size >= medium {
					d.resize(e, min(size, (e.cost+d.left)*9/10-short))
				}
				if !yield(fitted) {
					return
				}
			}
		}
	}
}

// upTo is the sizes by which a long text grows. They double, so that short texts are whole before long ones.
func upTo(largest int) []int {
	var sizes []int
	for size := medium / 2; size < largest; size *= 2 {
		sizes = append(sizes, size)
	}
	return append(sizes, largest)
}

// resize shows an entry at a larger size, if that fits.
func (d *draft) resize(e *entry, size int) bool {
	if size <= e.size {
		return true
	}
	if !d.show(e, d.write(e, size)) {
		return false
	}
	e.size = size
	isQuoted := e.section == earlierRequests || e.section == liveRequest || e.section == narrative
	if isQuoted && size >= len(e.text) {
		e.size = whole // spares writing it again at each larger size
	}
	return true
}

// show gives an entry a new text, if that fits.
func (d *draft) show(e *entry, text string) bool {
	if text == e.shown {
		return true
	}
	cost := tokens.Count(text + "\n")
	if !d.pay(e.section, cost-e.cost) {
		return false
	}
	d.noteShown(e.shown, text)
	e.shown, e.cost = text, cost
	d.notePresent(text)
	return true
}

// pay takes tokens from what is left, and with a section's first entry the price of its wrapping.
func (d *draft) pay(in section, cost int) bool {
	if !d.opened[in] {
		around := d.wrappings[in]
		cost += tokens.Count(around.open+"\n\n") + tokens.Count(around.close)
		if count := len(d.entries[in]); count > 1 {
			cost += tokens.Count(leftOut(in, count))
		}
	}
	if cost > d.left {
		return false
	}
	d.opened[in], d.left = true, d.left-cost
	return true
}
