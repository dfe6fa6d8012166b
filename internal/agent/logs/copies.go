package logs

import (
	"slices"
	"time"
)

// MarkCopies marks the calls and compactions that a resumed or forked log has copied from another.
// The original is in the log that began first, and where that is a tie, in the one that is listed first.
func MarkCopies(bills []*Bill) {
	type key struct {
		family string
		id     uint64
	}
	origins, starts := map[string]string{}, map[*Bill]time.Time{}
	for _, bill := range bills {
		if starts[bill] = bill.start(); bill.origin != "" {
			origins[bill.session] = bill.origin
		}
	}
	calls, compactions := map[key]*Call{}, map[key]bool{}
	for _, bill := range slices.SortedStableFunc(slices.Values(bills), func(a, b *Bill) int { return starts[a].Compare(starts[b]) }) {
		family := rootOf(bill.session, origins)
		for _, call := range bill.calls() {
			if first := calls[key{family, call.id}]; first != nil {
				// A copy may have been taken while the reply was still coming.
				call.IsCopy, first.Output = true, max(first.Output, call.Output)
			} else if call.id != 0 {
				calls[key{family, call.id}] = call
			}
		}
		for _, thread := range bill.Threads {
			for _, made := range thread.Compactions {
				made.IsCopy = compactions[key{family, made.id}]
				compactions[key{family, made.id}] = made.id != 0
			}
		}
	}
}

// rootOf follows a session's origins, for no more steps than there are.
func rootOf(session string, origins map[string]string) string {
	for steps := len(origins); steps > 0 && origins[session] != ""; steps-- {
		session = origins[session]
	}
	return session
}

func (b *Bill) calls() []*Call {
	var calls []*Call
	for _, thread := range b.Threads {
		calls = append(calls, thread.Calls...)
	}
	return append(calls, b.Asides...)
}

// HasUsage reports whether the log records any call.
func (b *Bill) HasUsage() bool { return len(b.calls()) > 0 }

func (b *Bill) start() time.Time {
	if calls := b.calls(); len(calls) > 0 {
		return calls[0].At
	}
	return time.Time{}
}
