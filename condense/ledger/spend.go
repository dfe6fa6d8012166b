package ledger

import (
	"slices"

	"condenser/internal/tokens"
)

// resize shows an entry at a size if that costs at most limit tokens more, and returns the cost.
func (d *draft) resize(e *entry, size, limit int) (cost int, ok bool) {
	if size <= e.size {
		return 0, true
	}
	text := d.write(e, size)
	if text == e.shown {
		e.size = size
		return 0, true
	}
	total := tokens.Count(text + "\n")
	cost = total - e.cost
	if around := d.wrappings[e.section]; !d.opened[e.section] {
		cost += tokens.Count(around.open+"\n\n") + tokens.Count(around.close)
	}
	if cost > min(limit, d.left) {
		return 0, false
	}
	e.size, e.shown, e.cost = size, text, total
	d.opened[e.section], d.left = true, d.left-cost
	return cost, true
}

// grow brings entries to a size, in order, until it has spent its quota.
func (d *draft) grow(entries []*entry, size, quota int) {
	// A few smaller entries may fit where one did not. Beyond those, the search is not worth its time.
	const patience = 4
	misses := 0
	for _, e := range entries {
		if min(quota, d.left) <= 0 || misses > patience {
			return
		}
		cost, ok := d.resize(e, size, quota)
		if quota -= cost; !ok {
			misses++
		}
	}
}

// fill shares a quota among a few long entries, as much of each as fits.
func (d *draft) fill(entries []*entry, quota int) {
	// Each round offers every entry an equal share of what is left, less a little for its line.
	const rounds = 3
	for range rounds {
		share := min(quota, d.left) / max(1, len(best(entries, quota/medium)))
		for _, e := range entries {
			if share = min(share, quota, d.left); share < 2*short {
				return
			}
			cost, _ := d.resize(e, e.cost+share*9/10-short, quota)
			quota -= cost
		}
	}
}

func having(entries []*entry, keep func(*entry) bool) []*entry {
	return slices.DeleteFunc(slices.Clone(entries), func(e *entry) bool { return !keep(e) })
}

func best(entries []*entry, count int) []*entry { return entries[:min(len(entries), count)] }

// newest returns the agent's last words of any substance, which say where the work stands.
func newest(conclusions []*entry) []*entry {
	told := having(conclusions, isTelling)
	if len(told) == 0 {
		return best(conclusions, 1)
	}
	return []*entry{slices.MaxFunc(told, func(a, b *entry) int { return a.order - b.order })}
}

func isMajor(e *entry) bool { return !e.minor }

// isTelling tells a conclusion from the mere announcement of a call.
func isTelling(e *entry) bool { return e.final || len(e.text) > openingRunes }

// spendOnCore shows what the recent messages yield to: the narrative that was handed in, the human's words,
// the files changed and the open todos.
func (d *draft) spendOnCore() {
	room := d.left
	if len(d.account) > 0 {
		size := min(d.NarrativeRoom, room)
		if tokens.Count(d.Narrative) <= d.NarrativeRoom {
			size = whole // escaping may have lengthened it
		}
		if _, ok := d.resize(d.account[0], size, room); !ok {
			d.grow(d.account, room/2, room)
		}
	}
	turns := d.entries[earlierRequests]
	standing := having(turns, func(e *entry) bool { return e.rule && len(e.text) > openingRunes })
	d.grow(d.entries[liveRequest], brief, room)
	if len(turns)*short > 2*room {
		// Many turns will go, and a rule deep in a turn outranks them.
		d.grow(standing, medium, room/4)
	}
	d.grow(d.entries[changed], brief, room/3)
	open := having(d.entries[todos], isMajor)
	d.grow(best(open, room/long), short, room/8)
	d.grow(turns, brief, max(room*2/3, min(d.left, ample)))
	d.grow(d.entries[changed], brief, d.left/2)
	d.grow(having(d.entries[notices], isMajor), brief, room/10)
	d.grow(d.entries[liveRequest], min(room/8, long), room/8)
	d.grow(open, short, room/4)
	d.grow(standing, medium, room/16)
}

// spendOnBearings shows what the agent needs to take up the work again.
func (d *draft) spendOnBearings(room int) {
	d.grow(d.account, whole, room)
	d.grow(best(d.entries[faults], 3), short, room/12)
	d.grow(newest(d.entries[narrative]), min(max(room/16, short), long), room/8)
	d.grow(best(d.entries[changed], 3), located, room/16)
	d.fill(d.entries[liveRequest], room/8)
	d.fill(having(d.entries[rules], isMajor), room/8)
	for _, section := range []section{earlierRequests, narrative, changed, commands, read} {
		size := medium
		if section == changed {
			size = short
		}
		d.grow(having(d.entries[section], func(e *entry) bool { return e.focused }), size, room/12)
	}
}

// spendOnDetail goes over the sections in rounds, with more of each entry each time.
func (d *draft) spendOnDetail(room int) {
	e := &d.entries
	told := having(e[narrative], isTelling)
	work := having(e[commands], func(e *entry) bool { return len(e.programs) > 0 || e.report || e.focused })
	reports := having(e[commands], func(e *entry) bool { return e.report })
	summaryRoom := room / 16
	if len(e[summary]) > 0 && e[summary][0].clock == 0 {
		summaryRoom = room / 4 // it is the only trace of the work before it
	}

	d.grow(e[changed], located, room/6)
	d.grow(best(told, 1), medium, room/8)
	d.grow(best(work, 3), short, room/8)
	d.grow(e[earlierRequests], medium, room/8)
	d.fill(e[summary], summaryRoom)
	d.grow(e[earlierRequests], long, room/8)
	d.fill(having(e[rules], isMajor), room/8)
	d.grow(e[changed], short, room/8)
	d.grow(e[read], located, room/32)
	d.grow(e[todos], short, room/3)
	d.fill(e[liveRequest], room/6)
	d.grow(e[notices], brief, room/32)
	d.grow(work, short, room/16)
	d.grow(best(told, 2), long, room/10)
	d.grow(told, medium, room/10)
	d.grow(e[read], short, room/12)

	d.grow(e[faults], medium, room/16)
	d.grow(e[todos], medium, room/16)
	d.grow(e[earlierRequests], long, room/8)
	d.fill(e[summary], summaryRoom)
	d.fill(e[rules], room/6)
	d.grow(e[commands], short, room/8)
	d.grow(told, long, room/10)
	d.grow(best(work, 8), medium, room/12)
	d.grow(reports, long, room/10)
	d.grow(e[read], short, room/8)

	d.grow(e[earlierRequests], ample, room/6)
	d.grow(best(e[faults], 2), long, room/12)
	d.grow(e[notices], long, room/16)
	d.grow(e[narrative], short, room/20)
	d.grow(e[changed], short, room/3)
	d.grow(best(e[changed], 3), long/2, room/12)
	d.grow(best(work, 12), long/2, room/8)
	d.grow(best(reports, 3), ample, room/6)
}
