package excerpt

import (
	"fmt"
	"slices"
	"strings"

	"condenser/internal/tokens"
)

const (
	// errorLineTokens is how much of one error line is quoted.
	errorLineTokens = 60
	// shortestLayout is the room below which there is none for error lines between head and tail.
	shortestLayout = 50
)

// Fits reports whether text is within limit tokens, at a cost that follows the limit.
func Fits(text string, limit int) bool {
	if len(text) <= limit {
		return true
	}
	if len(text) <= 8*limit {
		return tokens.Count(text) <= limit
	}
	return len(tokens.Head(text, limit)) == len(text)
}

// Shrink brings tool output within maxTokens. It collapses repeated lines, then keeps the head,
// the error lines and the tail, and names the handle of the whole. Text that fits is returned as it is.
func Shrink(text string, maxTokens int, handle string) string {
	text = strings.ToValidUTF8(text, "\uFFFD")
	if Fits(text, maxTokens) {
		return text
	}
	where := ""
	if handle != "" {
		where = "; the whole is " + handle
	}
	text = collapse(text)
	if whole := text + "\n[… repeats left out" + where + "]"; Fits(whole, maxTokens) {
		return whole
	}
	// Pieces can cost more together than apart.
	for room := maxTokens - tokens.Count(where) - 14; room > 0; room -= max(2, room/16) {
		if short := headErrorsTail(text, room, where); tokens.Count(short) <= maxTokens {
			return short
		}
	}
	if note := "[… " + handle + "]"; Fits(note, maxTokens) {
		return note
	}
	return tokens.Head("…", maxTokens)
}

// collapse writes each run of equal lines once.
func collapse(text string) string {
	var out strings.Builder
	previous, repeats := "", 0
	flush := func() {
		switch {
		case repeats > 1 && strings.TrimSpace(previous) != "":
			fmt.Fprintf(&out, "[the line above, %d more times]\n", repeats)
		case repeats == 1:
			out.WriteString(previous)
		}
	}
	for line := range strings.Lines(text) {
		if line == previous {
			repeats++
			continue
		}
		flush()
		out.WriteString(line)
		previous, repeats = line, 0
	}
	flush()
	return strings.TrimRight(out.String(), " \r\n")
}

func headErrorsTail(text string, room int, where string) string {
	head := wholeLinesHead(text, room*3/10)
	tail := wholeLinesTail(text[len(head):], room*7/20)
	var errors []string
	if room >= shortestLayout {
		errors = errorLines(text[len(head):len(text)-len(tail)], room*7/20)
	}
	quoted := strings.Join(errors, "\n")
	if spare := room - tokens.Count(head) - tokens.Count(tail) - tokens.Count(quoted); spare > room/8 {
		head = wholeLinesHead(text[:len(text)-len(tail)], tokens.Count(head)+spare/2)
		tail = wholeLinesTail(text[len(head):], room-tokens.Count(head)-tokens.Count(quoted))
		errors = slices.DeleteFunc(errors, func(line string) bool { return strings.Contains(head, line) || strings.Contains(tail, line) })
	}
	middle := text[len(head) : len(text)-len(tail)]
	amount := fmt.Sprintf("%d lines", strings.Count(middle, "\n"))
	if strings.Count(middle, "\n") < 2 {
		amount = fmt.Sprintf("%d bytes", len(middle))
	}
	lines := []string{strings.TrimRight(head, "\r\n"), "[… " + amount + " left out" + where + "]"}
	if len(errors) > 0 {
		lines = append(append(lines, errors...), "[…]")
	}
	return strings.Trim(strings.Join(append(lines, tail), "\n"), "\n")
}

// wholeLinesHead ends at a line's end, unless that would waste half the room.
func wholeLinesHead(text string, limit int) string {
	head := tokens.Head(text, limit)
	if end := strings.LastIndexByte(head, '\n'); end > len(head)/2 {
		return head[:end+1]
	}
	return head
}

func wholeLinesTail(text string, limit int) string {
	tail := tokens.Tail(text, limit)
	if start := strings.IndexByte(tail, '\n'); start >= 0 && (start < len(tail)/2 || IsError(tail[start+1:])) {
		return tail[start+1:]
	}
	return tail
}

// errorLines picks distinct error lines from both ends: the first is often the cause, and the last the verdict.
func errorLines(text string, room int) []string {
	var found []string
	seen := map[string]bool{}
	for line := range strings.Lines(text) {
		if line = strings.TrimSpace(line); !seen[line] && IsError(line) {
			seen[line], found = true, append(found, line)
		}
	}
	var first, last []string
	for len(found) > 0 && room > 8 {
		fromStart, at := len(first) <= len(last), len(found)-1
		if fromStart {
			at = 0
		}
		line := Clip(found[at], min(errorLineTokens, room-1))
		room -= tokens.Count(line) + 1
		if fromStart {
			first, found = append(first, line), found[1:]
		} else {
			last, found = append(last, line), found[:at]
		}
	}
	slices.Reverse(last)
	return append(first, last...)
}

// Clip cuts text to limit tokens, at the end of a word where there is one near.
func Clip(text string, limit int) string {
	if Fits(text, limit) {
		return text
	}
	head := tokens.Head(text, limit-1)
	if end := strings.LastIndexAny(head, " \n"); end > len(head)*2/3 {
		head = head[:end]
	}
	return head + "…"
}
