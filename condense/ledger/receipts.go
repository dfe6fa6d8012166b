package ledger

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"condenser/condense/action"
	"condenser/condense/excerpt"
	"condenser/internal/chat"
)

// writeEffect words a call that must not be made twice, with what it made.
func (d *draft) writeEffect(e *entry, size int) string {
	call, receipt := d.call(e, size), ""
	if e.outcome != nil {
		receipt = cmp.Or(e.fault, receiptIn(e.outcome.Output))
	}
	if receipt == "" {
		return "- " + call + " → " + e.verdict()
	}
	// The receipt of a commit repeats its message, and the files that were staged have their own list.
	if steps := action.LastingCommands(e.text); steps != nil && commitReceipt.MatchString(receipt) {
		call = e.callAs(excerpt.Line(strings.Join(steps, "… "), short) + "…")
	}
	return "- " + call + " → " + e.verdict() + ": " + excerpt.Line(receipt, max(2*short, size))
}

var (
	commitReceipt = regexp.MustCompile(`^\[\S+ (?:\S+ )?[0-9a-f]{7,}\]`)
	// receiptField is a field of a record that names what was made.
	receiptField = regexp.MustCompile(`(?i:^(?:key|identifier|number|status|state|sha|ts|permalink|reference|confirmation\w*)$|(?:^|_)(?:id|url|link)$)|[a-z](?:Id|Url|Key)$`)
	// receiptMark is the same in a line of text: an address, a ticket's key or number, a commit.
	receiptMark = regexp.MustCompile(`(?:^|[\s<]|: ?")https?://|\b[A-Z][A-Z0-9]+-\d+\b|#\d+|\w +-> [\w/.-]+(?: \(.*\))?$|\b(?i:id|created)\b|` + commitReceipt.String())
)

// madeWord opens a result that reports a new thing, with a number, key or address.
var madeWord = regexp.MustCompile(`(?i)^(?:\S+ ){0,3}(?:created|opened|filed|sent|posted|delivered|scheduled|booked|confirmed)\b`)

// newID is how a service names a file that it has stored. A local edit has nothing of the kind to tell.
var newID = regexp.MustCompile(`(?i)(?:\b|_)(?:id|url|link|sha|hash)"?(?:: ?| )"?[\w:/.-]*\d`)

func namesNewThing(output string) bool {
	const longest = 600
	return len(output) <= longest && !strings.Contains(output, "\n") && newID.MatchString(output)
}

// isReceipt reports whether the result of a tool whose name says nothing shows that it made something.
func isReceipt(output string) bool {
	const longest = 300
	return len(output) <= longest && strings.ContainsAny(output, "0123456789") && madeWord.MatchString(output)
}

// namesWhatWasMade reports whether a field belongs in a receipt. A key that names a thing is short, or a path. Others grant access.
func namesWhatWasMade(name, value string) bool {
	const longestKey = 15
	mayGrantAccess := strings.HasSuffix(strings.ToLower(name), "key") && len(value) > longestKey && !strings.Contains(value, "/")
	return value != "" && receiptField.MatchString(name) && !mayGrantAccess
}

// receiptIn picks what names the thing that a call made out of its output.
func receiptIn(output string) string {
	const shortRecord, reach, mostFields = 120, 4000, 6
	if strings.HasPrefix(output, "{") && len(output) > shortRecord && chat.IsJSON(output) {
		var fields []string
		// Level by level, since the thing itself stands above its owner and its project.
		for level := []gjson.Result{gjson.Parse(output)}; len(level) > 0 && len(fields) < mostFields; level = level[1:] {
			level[0].ForEach(func(name, value gjson.Result) bool {
				if value.IsObject() && len(fields) < 2 {
					level = append(level, value)
				} else if value.Type != gjson.JSON && namesWhatWasMade(name.Str, value.String()) {
					// An escape in the record may have hidden a secret until now.
					fields = append(fields, clean(name.Str+": "+value.String()))
				}
				return true
			})
		}
		// Keys and numbers are short, and come before the addresses that repeat them.
		slices.SortStableFunc(fields, func(a, b string) int { return len(a) - len(b) })
		if fields != nil {
			return strings.Join(fields, ", ")
		}
	}
	if len(output) <= shortRecord {
		return output
	}
	// What a diff holds is code, whatever its words.
	output, _, _ = strings.Cut(output, "\ndiff --git ")
	lines := strings.Split(strings.ToValidUTF8(output[max(0, len(output)-reach):], ""), "\n")
	if last := lines[len(lines)-1]; strings.HasPrefix(last, "http") {
		return last
	}
	if at := slices.IndexFunc(lines, receiptMark.MatchString); at >= 0 {
		return lines[at]
	}
	return firstLine(output)
}
