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

// spendOn works through a tier of the priorities. Their quotas are shares of room.
func (d *draft) spendOn(tier []priority, room int) {
	for _, p := range tier {
		now := purse{draft: d, room: room}
		entries, quota := p.what(now), p.quota(now)
		if p.size == nil {
			d.fill(entries, quota)
		} else {
			d.grow(entries, p.size(now), quota)
		}
	}
}

// spendOnCore shows the narrative that was handed in, and then the core tier.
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
	d.spendOn(core, room)
}
