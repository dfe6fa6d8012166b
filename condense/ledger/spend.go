package ledger

import (
	"iter"
	"slices"

	"condenser/condense/prose"
	"condenser/internal/tokens"
)

// A purchase adds to a draft step by step, and yields after each step whether it fitted.
type purchase func(d *draft, yield func(fitted bool) bool)

// A buyer is a priority while its tier is being spent on.
type buyer struct {
	next        func() (fitted, more bool)
	most, spent int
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
		next, stop := iter.Pull(func(yield func(bool) bool) { p.buy(d, yield) })
		defer stop()
		buyers = append(buyers, &buyer{next: next, most: p.most})
	}
	for len(buyers) > 0 {
		behind := slices.MinFunc(buyers, func(a, b *buyer) int { return a.spent - b.spent })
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

// grow brings all items to one size after another.
func grow(what selection, sizes ...int) purchase {
	return growWithin(func(*item) int { return whole }, what, sizes)
}

// ownWords grows the human's turns until all but their pastes is shown.
func ownWords(what selection, sizes ...int) purchase { return growWithin(ownSize, what, sizes) }

func ownSize(i *item) int {
	if i.turn.ownSize == 0 {
		i.turn.ownSize = prose.OwnSize(i.turn.text)
	}
	return i.turn.ownSize
}

func growWithin(largest func(*item) int, what selection, sizes []int) purchase {
	return func(d *draft, yield func(bool) bool) {
		items := what(d)
		for _, size := range sizes {
			for _, i := range items {
				size := min(size, largest(i))
				if size <= i.size {
					continue
				}
				fitted := d.resize(i, size)
				if !fitted && size >= medium {
					d.resize(i, min(size, (i.cost+d.left)*9/10-short))
				}
				if !yield(fitted) {
					return
				}
			}
		}
	}
}

// upTo is the sizes by which a long text grows. Each is half as much again, so that short texts are whole before long ones.
func upTo(largest int) []int {
	var sizes []int
	for size := medium / 2; size < largest; size += size / 2 {
		sizes = append(sizes, size)
	}
	return append(sizes, largest)
}

// resize shows an item at a larger size, if that fits.
func (d *draft) resize(i *item, size int) bool {
	if size <= i.size {
		return true
	}
	if !d.show(i, i.word(size)) {
		return false
	}
	i.size = size
	if size >= ample && size > 4*i.cost {
		i.size = whole // it is all there, and need not be worded again at each larger size
	}
	return true
}

// show gives an item a new text, if that fits. The first of a section also pays for its wrapping.
func (d *draft) show(i *item, text string) bool {
	if text == i.shown {
		return true
	}
	cost := tokens.Count(text + "\n")
	price := cost - i.cost
	if around := d.wrappings[i.section]; !d.opened[i.section] {
		price += tokens.Count(around.open+"\n\n") + tokens.Count(around.close+leftOut(i.section, len(d.items[i.section])-1))
	}
	if price > d.left {
		return false
	}
	d.opened[i.section], d.left = true, d.left-price
	i.shown, i.cost = text, cost
	return true
}
