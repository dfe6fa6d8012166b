package ledger

import (
	"cmp"
	"slices"
	"strings"

	"condenser/condense/excerpt"
	"condenser/internal/chat"
)

// staleFault is the age, in calls, from which later edits have probably mended an error.
const staleFault = 40

// gatherFaults finds the calls that failed or were stopped, and were not made again.
func (d *draft) gatherFaults() {
	// retried holds the work that ran later, and listed the calls that were stopped later.
	retried, listed := map[string]bool{}, map[string]bool{}
	d.ranAgain = map[int]bool{}
	for _, f := range slices.Backward(d.facts) {
		work := f.programs
		switch f.section {
		case changed:
			f.text = "edit " + f.key
			work = []string{f.text}
		case read:
			f.text = "read " + f.key
		case commands, effects:
		default:
			continue
		}
		if f.outcome == nil || f.ended() == chat.Running || f.ended() == chat.Held {
			continue
		}
		isStopped := f.ended() == chat.Refused || f.ended() == chat.Interrupted
		// Which command of a chain failed is unknown, and a false alarm misleads more than a missing one.
		isOpen := !retried[f.text] && !slices.ContainsFunc(work, func(program string) bool { return isCovered(program, retried) })
		d.ranAgain[f.order] = retried[f.text] || (!isOpen && f.troubled())
		if d.clock-f.clock > staleFault && (f.outcome.Output == "" || (f.edits < d.edits && !f.lasts)) {
			isOpen = false
		}
		isOpen = isOpen && len(work) > 0
		isRefused := f.ended() == chat.Refused && !retried[f.text]
		f.handle = d.history[f.at].Handle
		switch {
		case f.at >= d.Cut:
		case isStopped && (isRefused || isOpen) && !listed[f.text]:
			f.section = stopped
			d.entries[stopped] = append(d.entries[stopped], &entry{fact: f})
		case !isStopped && isOpen && f.troubled():
			f.section = faults
			d.entries[faults] = append(d.entries[faults], &entry{fact: f})
		}
		if isStopped {
			listed[f.text] = true
			continue
		}
		retried[f.text] = true
		for _, program := range work {
			retried[program] = true
		}
	}
}

// isCovered reports whether some work ran, or the same program on a folder or module that holds its target.
func isCovered(work string, ran map[string]bool) bool {
	target := strings.LastIndexByte(work, ' ') + 1
	for at := len(work) - 1; at > target && target > 0; at-- {
		isParent := work[at] == '/' || work[at] == '.' || strings.HasPrefix(work[at:], "::")
		if isParent && (ran[work[:at]] || ran[work[:at]+"/"] || ran[work[:at]+"/..."]) {
			return true
		}
	}
	return ran[work]
}

func (d *draft) writeFault(e *entry, size int) string {
	line := "- " + d.call(e, size)
	if d.isOutdated(e) {
		line += beforeLaterEdits
	}
	line += " → " + e.verdict()
	if size >= medium && e.section == faults && strings.Contains(e.outcome.Output, "\n") {
		return line + d.quoteOutput(e, size)
	}
	if reason := cmp.Or(e.outcome.Reason, e.fault, e.outcome.Output); reason != "" {
		line += ": " + excerpt.Line(d.paths.shorten(reason), size)
	}
	return line
}
