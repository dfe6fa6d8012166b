package excerpt

import (
	"regexp"
	"slices"
	"strings"
)

// errorMarks are how compilers, test runners, shells and runtimes report a fault.
// They are more than the bare word, which source code is full of.
var errorMarks = []string{
	"error:", "Error:", "ERROR", "error[", "error TS", "error CS", ": error ", "ERR!", "FAIL", "FATAL", "fatal:", "panic:", "panicked at",
	"Exception:", "Exception in ", "Traceback (", "undefined:", "undefined reference", "not found", "No such file", "ermission denied",
	"Segmentation fault", "timed out", " failed", "Failed ", "failed:", "failed to ", "annot find ", "CONFLICT", "not ok ", "Error ", "✗", "✘", "✖", "❌",
}

// marksByStart lets most bytes of a line be passed over with one look-up.
var marksByStart = func() (index [256][]string) {
	for _, mark := range errorMarks {
		index[mark[0]] = append(index[mark[0]], mark)
	}
	return index
}()

// errorReach is how far into a line a mark is looked for.
const errorReach = 400

// IsError reports whether a line of output reports a fault.
func IsError(line string) bool {
	line = line[:min(len(line), errorReach)]
	for at := range len(line) - 1 {
		for _, mark := range marksByStart[line[at]] {
			if line[at+1] == mark[1] && strings.HasPrefix(line[at:], mark) && !strings.HasSuffix(line[:at], " 0") {
				return true
			}
		}
	}
	return false
}

var verdicts = []string{"FAIL", "--- FAIL", "panic:", "Traceback (", "error:", "error[", "fatal:", "npm ERR!", "npm error", "not ok "}

// isVerdict is a stricter IsError, for the output of a command that was not reported as failed.
func isVerdict(line string) bool {
	line = strings.TrimLeft(line, " ")
	startsWithVerdict := slices.ContainsFunc(verdicts, func(verdict string) bool { return strings.HasPrefix(line, verdict) })
	return startsWithVerdict || saysFail(line) || strings.Contains(line, " error TS") || (strings.HasPrefix(line, "thread '") && strings.Contains(line, " panicked at "))
}

var (
	failWord = regexp.MustCompile(`(?:^|[\s\[])FAIL(?:$|[\s:\]])`)
	// failCounts find a number of failures. A line that opens with a number has each count before its word.
	failCounts = []*regexp.Regexp{
		regexp.MustCompile(`^\W*(?:\d+ \w+\W+)*(\d+) FAIL\b`),
		regexp.MustCompile(`\bFAIL:? +(\d+)(?:$|[\s,;|)\]])`),
		regexp.MustCompile(`(?:^|[\s(\[])(\d+) FAIL\b`),
	}
)

// saysFail reports whether a line gives a check the mark FAIL. A legend or a count of none doesn't.
func saysFail(line string) bool {
	if len(line) > errorReach || !strings.Contains(line, "FAIL") {
		return false
	}
	for _, pattern := range failCounts {
		if count := pattern.FindStringSubmatch(line); count != nil {
			return strings.Trim(count[1], "0") != ""
		}
	}
	return !strings.Contains(line, "PASS") && failWord.MatchString(line)
}

// FailedCheck returns the first line that marks a check as FAIL. Some runners print it, and exit with 0.
func FailedCheck(output string) string { return firstWhere(output, saysFail) }

// FirstError returns the first line that reports a fault.
func FirstError(output string) string { return firstWhere(output, IsError) }

func firstWhere(output string, holds func(line string) bool) string {
	for line := range strings.Lines(output) {
		if holds(line) {
			return strings.TrimSpace(line)
		}
	}
	return ""
}

var (
	tally = regexp.MustCompile(`\b\d+ (?i:pass(?:ed|ing|es)?|tests?|issues?|problems?|errors?|warnings?)\b`)
	// goodEnd is how a run's last line says that it went well.
	goodEnd = regexp.MustCompile(`^\W*(?:ok\b|OK\b|PASS)|(?i)\b(?:passed|succe\w+|built|compiled|finished|no (?:issues|errors|problems))\b`)
)

// Tally returns the line that says how a run went: its last count of tests or issues, or else a last line that reports success.
func Tally(output string) string {
	const reach = 4000
	lines := strings.Split(strings.ToValidUTF8(output[max(0, len(output)-reach):], ""), "\n")
	for _, line := range slices.Backward(lines) {
		if strings.ContainsAny(line, "0123456789") && tally.MatchString(line) {
			return line
		}
	}
	if last := lines[len(lines)-1]; goodEnd.MatchString(last) {
		return last
	}
	return ""
}

// badEnd is how a run's last lines say that it went wrong: a count of faults, or a word that source code seldom has bare.
var badEnd = regexp.MustCompile(`\b[1-9]\d* (?:(?i:errors?|failed|failing|failures?)\b|problems?(?:$|[:.]| \(| found)|issues?:\s*$)|\b(?:ERROR|FAILED|FAILURE|FATAL)\b|` +
	`(?:^|: )(?:error|Error|\w+Error|\w+Exception)[:\[]|\*\*\* .*(?:Error|Stop)|command not found|No such file|Permission denied|` +
	`(?i:\b(?:build|compilation|tests?|task|command|check|lint|deploy\w*) failed\b|exit(?:ed with)? (?:status|code) [1-9])`)

// badEndPieces spare most lines the slow expression: each of its matches holds one, in some case.
var badEndPieces = []string{"error", "fail", "problem", "issue", "fatal", "exception", "***", "not found", "no such", "denied", "exit"}

func mayEndBadly(line string) bool {
	line = strings.ToLower(line)
	return slices.ContainsFunc(badEndPieces, func(piece string) bool { return strings.Contains(line, piece) })
}

// Verdict returns the line by which an output says that its command failed, whatever the exit status was.
// With wary it also believes weaker signs, in the last lines.
func Verdict(output string, wary bool) string {
	if line := firstWhere(output, isVerdict); line != "" || !wary {
		return line
	}
	const lastBytes = 600
	for line := range strings.Lines(output[max(0, len(output)-lastBytes):]) {
		line = strings.TrimSpace(line)
		passed := strings.HasPrefix(line, "✓") || strings.HasPrefix(line, "✔") || strings.HasPrefix(line, "ok ") || strings.Contains(line, "PASS")
		if !passed && mayEndBadly(line) && badEnd.MatchString(line) {
			return strings.ToValidUTF8(line, "")
		}
	}
	return ""
}
