package work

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

// resultPatterns match how one command says that it worked or failed, so that its output can be told from its neighbours'.
// A line of success is called a receipt.
type resultPatterns struct{ success, failure *regexp.Regexp }

func patternsOf(success, failure string) resultPatterns {
	return resultPatterns{regexp.MustCompile(`(?m)^ *(?:` + success + `).*`), regexp.MustCompile(`(?m)^ *(?:` + failure + `).*`)}
}

const commitReceipt = `\[\S+ (?:\S+ )?[0-9a-f]{7,}\]`

var (
	commitLine = regexp.MustCompile(`^` + commitReceipt)
	// fetchLine looks like a push's receipt.
	fetchLine = regexp.MustCompile(`-> (?:origin|upstream)/`)
)

var patternsByCommand = map[string]resultPatterns{
	"git commit":      patternsOf(commitReceipt, `nothing to commit|nothing added to commit|no changes added to commit|Author identity unknown`),
	"git push":        patternsOf(`(?:\+ )?[0-9a-f]{7,}\.{2,3}[0-9a-f]{7,} +\S+ -> \S|\* \[new \w+\]|- \[deleted\]|Everything up-to-date`, `! \[(?:remote )?rejected\]|error: failed to push`),
	"git merge":       patternsOf(`Merge made by|Fast-forward|Already up.to.date`, `CONFLICT \(|Automatic merge failed|merge: `),
	"git cherry-pick": patternsOf(commitReceipt, `CONFLICT \(|error: could not apply`),
	"git revert":      patternsOf(commitReceipt, `CONFLICT \(|error: could not revert`),
	"git rebase":      patternsOf(`Successfully rebased`, `CONFLICT \(|error: cannot rebase`),
	"git pull":        patternsOf(`Already up.to.date`, `CONFLICT \(`),
	"git reset":       patternsOf(`HEAD is now at `, `fatal: ambiguous argument`),
	"git checkout":    patternsOf(`Updated [1-9]\d* paths? from`, `error: pathspec`),
	"git stash":       patternsOf(`Saved working directory|Dropped refs/stash`, `No local changes to save|No stash entries`),
	"gh pr create":    patternsOf(`https://\S+/pull/\d+\S*\s*$`, `pull request create failed|a pull request for branch`),
	"gh issue create": patternsOf(`https://\S+/issues/\d+\S*\s*$`, `could not add label`),
}

// readReceipts finds what each command said of itself. Commands of one name need a receipt each.
func (r *run) readReceipts() {
	steps := map[string][]int{}
	for i, step := range r.Steps {
		steps[step.Name] = append(steps[step.Name], i)
	}
	for name, same := range steps {
		patterns, isKnown := patternsByCommand[name]
		if !isKnown {
			continue
		}
		receipts := slices.DeleteFunc(patterns.success.FindAllString(r.Output, -1), fetchLine.MatchString)
		complaint := patterns.failure.FindString(r.Output)
		if name == "git commit" && (len(receipts) > 0 || steps["git status"] != nil) {
			complaint = "" // git status says "nothing to commit" too
		}
		switch {
		case len(same) == 1 && complaint != "":
			r.results[same[0]] = result{ending: chat.Failed, line: complaint}
		case len(same) == 1 && len(receipts) > 0:
			r.results[same[0]] = result{ending: chat.Succeeded, line: strings.Join(receipts, ", ")}
		case len(same) == len(receipts):
			for n, i := range same {
				r.results[i] = result{ending: chat.Succeeded, line: receipts[n]}
			}
		}
	}
}

// receipt returns what names the thing that a command made, if the output is known to be that command's.
func (r *run) receipt(i int) string {
	_, hasPatterns := patternsByCommand[r.Steps[i].Name]
	printsFirst := !slices.ContainsFunc(r.Steps[:i], func(step action.Step) bool { return step.Role != action.Chore })
	switch {
	case r.results[i].line != "":
		return r.results[i].line
	case r.isOwnOutput(i) && (!hasPatterns || r.Unread):
		return receiptIn(r.Output)
	case printsFirst && isReceipt(firstLine(r.Output)):
		return firstLine(r.Output)
	}
	return ""
}

// acts reports whether a call of a tool, and not of a shell, is meant to have a lasting effect, or says that it had one.
func (r *run) acts() bool {
	if r.Purpose == chat.Editing {
		const longest = 600
		return len(r.Output) <= longest && !strings.Contains(r.Output, "\n") && newID.MatchString(r.Output)
	}
	if r.Purpose == chat.Unplaced {
		return !r.Looks && isReceipt(r.Output)
	}
	return r.Purpose == chat.Acting && !r.Stops
}

var (
	// receiptField is a field of a record that names what was made.
	receiptField = regexp.MustCompile(`(?i:^(?:key|identifier|number|status|state|sha|ts|permalink|reference|confirmation\w*)$|(?:^|_)(?:id|url|link)$)|[a-z](?:Id|Url|Key)$`)
	// receiptMark is the same in a line of text: an address, or a ticket's key or number.
	receiptMark = regexp.MustCompile(`(?:^|[\s<]|: ?")https?://|\b[A-Z][A-Z0-9]+-\d+\b|#\d+|\b(?i:id|created)\b`)
	// madeWord opens a result that reports a new thing.
	madeWord = regexp.MustCompile(`(?i)^(?:\S+ ){0,3}(?:created|opened|filed|sent|posted|delivered|scheduled|booked|confirmed|closed|merged|published|deployed)\b`)
	// newID is how a service names a file that it has stored. A local edit has nothing of the kind to tell.
	newID = regexp.MustCompile(`(?i)(?:\b|_)(?:id|url|link|sha|hash)"?(?:: ?| )"?[\w:/.-]*\d`)
)

func isReceipt(output string) bool {
	const longest = 300
	return len(output) <= longest && strings.ContainsAny(output, "0123456789") && madeWord.MatchString(output)
}

// receiptIn picks what names the thing that a call made out of its output.
func receiptIn(output string) string {
	const shortRecord, reach = 120, 4000
	if len(output) <= shortRecord {
		return output
	}
	if strings.HasPrefix(output, "{") && chat.IsJSON(output) {
		return receiptFields(gjson.Parse(output))
	}
	// What a diff holds is code, whatever its words.
	output, _, _ = strings.Cut(output, "\ndiff --git ")
	lines := strings.Split(lastBytes(output, reach), "\n")
	if last := lines[len(lines)-1]; strings.HasPrefix(last, "http") {
		return last
	}
	if at := slices.IndexFunc(lines, receiptMark.MatchString); at >= 0 {
		return lines[at]
	}
	return ""
}

// receiptFields reads a record level by level, since the thing itself stands above its owner and its project.
func receiptFields(record gjson.Result) string {
	const mostFields, longestKey = 6, 15
	var fields []string
	for level := []gjson.Result{record}; len(level) > 0 && len(fields) < mostFields; level = level[1:] {
		for name, value := range level[0].ForEach {
			text := value.String()
			// A key that names a thing is short, or a path. Others grant access.
			mayGrantAccess := strings.HasSuffix(strings.ToLower(name.Str), "key") && len(text) > longestKey && !strings.Contains(text, "/")
			if value.IsObject() && len(fields) < 2 {
				level = append(level, value)
			} else if value.Type != gjson.JSON && text != "" && receiptField.MatchString(name.Str) && !mayGrantAccess {
				// An escape in the record may have hidden a secret until now.
				fields = append(fields, excerpt.Redact(name.Str+": "+text))
			}
		}
	}
	// Keys and numbers are short, and come before the addresses that repeat them.
	slices.SortStableFunc(fields, func(a, b string) int { return cmp.Compare(len(a), len(b)) })
	return strings.Join(fields, ", ")
}
