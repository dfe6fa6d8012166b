package excerpt

import (
	"regexp"
	"slices"
	"strings"
	"sync"
)

// This file finds the secrets that a name gives away. It knows no file format or language: it reads a name, a link,
// which is whatever joins the name to a value, and the value. The surer the name and the closer the link, the less
// the value has to look like a secret.

// A nameReader is given the words of one text in order.
type nameReader struct {
	// waiting is the secrecy of the last sure name to which no value was linked, and waitingEnd where that name ends.
	waiting    secrecy
	waitingEnd int
	// listEnd is the end of the last list that was given to a secret's name.
	listEnd int
	// sawName says that some word may be a secret's name.
	sawName bool
}

// secretAfter returns the span of the secret that the word text[at:end] names, or opens after a waiting name.
func (r *nameReader) secretAfter(text string, at, end int) (from, to int) {
	if at < r.listEnd {
		if from, to = listedValue(text, at); to > from {
			return from, to
		}
	}
	if end >= r.listEnd {
		r.listEnd = secretListEnd(text, at, end)
	}
	kind := r.secrecyAt(text, at, end)
	if kind == ordinary {
		return r.strayValue(text, at)
	}
	r.sawName = true
	if a := assignmentAt(text, at, end); a.isSecret(kind) {
		r.waiting = ordinary
		return a.from, a.valueEnd(text)
	}
	if kind != doubtful {
		r.waiting, r.waitingEnd = kind, end
	}
	return 0, 0
}

// strayValue returns a generated value that stands soon after a waiting name on its line, whatever is between them.
func (r *nameReader) strayValue(text string, at int) (from, to int) {
	const reach = 60
	if r.waiting == ordinary || at-r.waitingEnd > reach || hasLineBreak(text[r.waitingEnd:at]) {
		return 0, 0
	}
	if from, to = generatedValueAt(text, at); to > from {
		r.waiting = ordinary
	}
	return from, to
}

// generatedValueAt returns the value that starts at a place, if it is generated and is no hash, identifier or code.
func generatedValueAt(text string, at int) (from, to int) {
	inValue := func(c byte) bool { return isKeyByte(c) || strings.IndexByte("+/=.", c) >= 0 }
	to = skip(text[:min(len(text), at+longestValue)], at, inValue)
	value := strings.TrimRight(text[at:to], ".")
	isBareHash := isHex(value) && !strings.ContainsAny(text[at-1:at], quotes)
	isPartOfMore := strings.IndexByte("/+.", text[at-1]) >= 0
	if isPartOfMore || isBareHash || isSelector(value) || isNextSetting(value) || mayBeIdentifier(value) || !isGenerated(value) {
		return 0, 0
	}
	return at, skip(text, at, inValue)
}

// secretListEnd returns the end of the list of plain values that is given to the word text[at:end], if that names secrets.
func secretListEnd(text string, at, end int) int {
	const longestList = 8 << 10
	sign := skip(text, end, func(c byte) bool { return c == ' ' || c == '\\' || c == '*' || c == '"' || c == '\'' })
	if sign == len(text) || (text[sign] != ':' && text[sign] != '=') || secrecyOf(singular(text[at:end])) == ordinary {
		return 0
	}
	return sign + len(listPattern().FindString(text[sign:min(len(text), sign+longestList)]))
}

// listedValue returns the generated item of a list whose first word starts at a place. Base64 may have a sign before that word.
func listedValue(text string, at int) (from, to int) {
	if strings.IndexByte("/+", text[at-1]) >= 0 && !isKeyByte(text[at-2]) {
		at--
	}
	if from, to = generatedValueAt(text, at); isAbbreviatedName(text[from:to]) {
		return 0, 0
	}
	return from, to
}

func hasLineBreak(text string) bool {
	return strings.Contains(text, "\n") || strings.Contains(text, `\n`)
}

// isNextSetting reports whether a value has a sign in it, other than the padding of base64.
func isNextSetting(value string) bool { return strings.Contains(strings.TrimRight(value, "="), "=") }

// endsField reports whether a text follows the whole value of a field or a flag, as it does a label.
func endsField(rest string) bool {
	return strings.ContainsAny(rest[:min(len(rest), 1)], quotes+"\\<,\r\n") || strings.HasPrefix(rest, " -")
}

// recordEnd stands between a label and a value that is another record's.
var recordEnd = regexp.MustCompile(`(?i)[};]|/>|\n\s*(?:\n|- )|name\b|key\b`)

// secrecyAt judges a word by its place too. A record may have the name in one field, and the secret in its "value".
func (r *nameReader) secrecyAt(text string, at, end int) secrecy {
	const labelReach = 160
	name := text[at:end]
	if r.waiting != ordinary && at-r.waitingEnd <= labelReach && endsField(text[r.waitingEnd:]) {
		lower := strings.ToLower(name)
		if (strings.HasSuffix(lower, "value") || lower == "default") && !recordEnd.MatchString(text[r.waitingEnd:at]) {
			return r.waiting
		}
	}
	if strings.EqualFold(name, "identified") && strings.EqualFold(text[end:min(len(text), end+len(" by"))], " by") {
		return passwordLike // SQL's word for one
	}
	kind := secrecyOf(name)
	if isParameter := at > 0 && (text[at-1] == '?' || text[at-1] == '&'); isParameter && kind == doubtful {
		return keyLike
	}
	return kind
}

// The pieces of a link. Any of them may be escaped, as in JSON within JSON.
const (
	quotes = "\"'`"
	// nameClosing ends a name that is quoted, an index or bold.
	nameClosing = `[\\\])*` + quotes + `]*`
	// ordinal numbers one of several secrets, as in "Key 2: x". The sign after it is part of it, so that no value passes for one.
	ordinal    = ` #?\d{1,2}(?::| =)\B`
	separator  = `:-|[|>]-|->|[ \t:=,|?!(\[>]|\*\*|\\+t|→|│|：`
	lineBreak  = `\r?\n|(?:\\+r)?\\+n|\\\n`
	tags       = `</[\w:]+>\s*<[\w:]+>|<!\[CDATA\[`
	quotedCode = `\\+u001b\[[0-9;]*[A-Za-z]`
	// filler is a word of a sentence or a statement, or a declaration's type.
	filler       = `(?i:is|was|to|by|as|or|now|set|&?str|string)\b`
	valueOpening = `[bfru@]?\\*(?:"""|'''|[` + quotes + `])`
	// scheme stands before the credentials in a header.
	scheme = `(?i:bearer|basic|token|bot|apikey) +`
)

var linkPattern = sync.OnceValue(func() *regexp.Regexp {
	joint := strings.Join([]string{separator, lineBreak, tags, quotedCode, filler}, "|")
	return regexp.MustCompile(`^` + nameClosing + `((` + ordinal + `)?(?:` + joint + `)+)(` + valueOpening + `)?(` + scheme + `)?`)
})

// listPattern is a sign and a list, in brackets or with an item on each line. It ends where a record begins.
var listPattern = sync.OnceValue(func() *regexp.Regexp {
	const inBrackets, item = `\[[^\[\]{}:]*`, `(?:[-*]|\d+[.)]) (?:[^\s:\\]|\\+")+`
	return regexp.MustCompile(`^[:=][ *]*(?:` + inBrackets + `|(?:(?:` + lineBreak + `)+[ \t]*` + item + `)+)`)
})

// An assignment is a name and what follows it.
type assignment struct {
	name string
	// joint is the link without its quotes, and opening the quote that opens the value.
	joint, opening        string
	isNumbered, hasScheme bool
	// value starts at from, and is cut at longestValue.
	value string
	from  int
	// before and after are the text around it all.
	before, after string
}

const longestLink, longestValue = 120, 128

func assignmentAt(text string, at, end int) assignment {
	link := linkPattern().FindStringSubmatch(text[end:min(len(text), end+longestLink)])
	if link == nil {
		return assignment{}
	}
	a := assignment{name: text[at:end], joint: link[1], isNumbered: link[2] != "", opening: link[3], hasScheme: link[4] != "", from: end + len(link[0]), before: text[:at]}
	to := a.valueEnd(text[:min(len(text), a.from+longestValue)])
	a.value, a.after = text[a.from:to], text[to:]
	return a
}

func (a assignment) valueEnd(text string) int {
	if a.opening == "" {
		return bareValueEnd(text, a.from)
	}
	quote, isEscaped := a.opening[len(a.opening)-1], strings.Contains(a.opening, `\`)
	for at := a.from; at < len(text); at++ {
		switch c := text[at]; {
		case c == quote, c < ' ', c == '\\' && isEscaped:
			return at
		case c == '\\':
			at++
		}
	}
	return len(text)
}

// bareValueEnd goes on past punctuation that may be part of a password, unless another field follows it.
func bareValueEnd(text string, at int) int {
	inValue := func(c byte) bool { return c > ' ' && c < 0x7f && strings.IndexByte(quotes+`\,;&()[]<>}`, c) < 0 }
	end := skip(text, at, inValue)
	for end > at && end < len(text) && (text[end] == ';' || text[end] == '&') {
		next := skip(text, end+1, inValue)
		if next == end+1 || strings.ContainsAny(text[end:next], "=:") {
			break
		}
		end = next
	}
	return end
}

// closeness is how plainly a link gives a value to a name.
type closeness uint8

const (
	// distant values stand on a later line, and adjacent ones only next to the name, as in a sentence, a call or a table.
	distant closeness = iota
	adjacent
	// assigned values follow a sign, and may be code. literal ones can't be.
	assigned
	literal
)

func (a assignment) closeness() closeness {
	hasSign := strings.ContainsAny(a.joint, ":=：") && !strings.Contains(a.joint, "::") && !strings.Contains(a.joint, "</")
	isFlag := a.name[0] == '-' && strings.Trim(a.joint, ", ") == ""
	isElement := strings.HasPrefix(a.joint, ">") && (strings.HasPrefix(a.after, "</") || strings.HasPrefix(a.after, "]]>"))
	// A statement such as PASSWORD 'x' has only words between the two.
	isStatement := strings.ContainsAny(a.opening, `"'`) && !strings.ContainsAny(a.joint, ",|?([>")
	switch {
	case hasLineBreak(a.joint):
		return distant
	case isFlag, isStatement, hasSign && a.opening != "", a.joint == "=", a.joint == ":-", isElement && strings.HasSuffix(a.before, "<"):
		return literal
	case hasSign, isElement:
		return assigned
	}
	return adjacent
}

func (a assignment) isSecret(kind secrecy) bool {
	const shortest, shortestPassword = 4, 7
	value := a.value
	if len(value) < shortest || a.isCode() {
		return false
	}
	link, generated := a.closeness(), isGenerated(value)
	// Base64 may start as a path or a flag does.
	if (isPlaceholder(value) || value[0] == '-') && (!generated || strings.IndexByte("/-", value[0]) < 0 || mayBeIdentifier(value)) {
		return false
	}
	isOneWord := !strings.Contains(value, " ")
	switch {
	case a.hasScheme && link >= assigned:
		return isOneWord && (len(value) >= shortestSecret || digits(value) > 0) && secrecyOf(value) == ordinary
	case a.isNumbered && kind != passwordLike && !generated:
		return false // a lexer numbers its tokens too, and a compiler its passes
	case link < assigned && isNextSetting(value):
		return false
	case link == distant:
		return generated && kind != doubtful && strings.ContainsAny(a.joint, ":=>")
	case kind == doubtful:
		return generated && link >= assigned && !mayBeIdentifier(value)
	case generated:
		return true
	case kind == passwordLike:
		isVariable := a.opening == "" && secrecyOf(value) == passwordLike && a.name != strings.ToUpper(a.name)
		return (len(value) >= shortestPassword && isMixed(value) && isOneWord) || (!isVariable && (link == literal || a.isSetting()))
	case link == adjacent, !isOneWord:
		return false
	}
	isVariable := a.name == strings.ToUpper(a.name) && len(value) >= shortestKey && !strings.ContainsAny(value, "_/")
	isLong := len(value) >= 2*shortestKey && a.opening == "" && !strings.Contains(value, "_")
	return (len(value) >= shortestSecret && isMixed(value)) || (link == literal && (isVariable || isLong))
}

// isCode reports whether the value is an expression, or lies between two strings and not within one.
func (a assignment) isCode() bool {
	if a.opening != "" {
		return strings.IndexByte(" ,;)", a.value[0]) >= 0
	}
	return strings.HasPrefix(a.after, "(") || strings.HasPrefix(a.after, "[") || isSelector(a.value) || strings.Contains(a.joint, "==")
}

// isSetting reports whether the name and the value make a whole line, as in YAML, or follow a login, as in .netrc.
func (a assignment) isSetting() bool {
	const reach = 80
	line := a.before[max(0, len(a.before)-reach):]
	line = line[strings.LastIndexByte(line, '\n')+1:]
	if words := strings.Fields(line); a.joint == " " && len(words) >= 2 && words[len(words)-2] == "login" && slices.Contains(words, "machine") {
		return true
	}
	startsLine := !strings.ContainsFunc(line, func(r rune) bool { return r < 0x80 && isLetter(byte(r)) })
	endsLine := a.after == "" || a.after[0] == '\n' || a.after[0] == '\r'
	sign := strings.TrimSpace(a.joint)
	return startsLine && endsLine && (sign == ":" || sign == "=" || (sign == "" && isLower(a.name[0])))
}
