package excerpt

import "strings"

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

// IsVerdict is a stricter IsError, for the output of a command that was not reported as failed.
func IsVerdict(line string) bool {
	line = strings.TrimLeft(line, " ")
	for _, verdict := range verdicts {
		if strings.HasPrefix(line, verdict) {
			return true
		}
	}
	return strings.Contains(line, " error TS")
}
