// Package excerpt quotes conversation text: shorter, without secrets, and unable to pass for anything but a quote.
// It is pure, and has no locks. Every function takes time linear in the text.
package excerpt

import "strings"

// Redacted stands where a secret stood.
const Redacted = "[redacted]"

// Redact replaces API keys, tokens, private keys and passwords. Hashes and identifiers stay.
// It drops a terminal's codes first, since they can stand in the middle of a secret or of its name.
func Redact(text string) string {
	text, sawName := withoutSecretWords(Plain(text))
	if !sawName {
		return text
	}
	return withoutSecretColumns(text)
}

// withoutSecretWords redacts what gives itself away by its shape, by a name before it, or by its place in a command.
func withoutSecretWords(text string) (redacted string, sawName bool) {
	var names nameReader
	var out strings.Builder
	copied := 0
	// ahead is the password of a command whose name has been passed. Other secrets may stand before it.
	var ahead struct{ from, to int }
	for at := 0; at < len(text); {
		if at == ahead.from && ahead.to > at {
			out.WriteString(text[copied:at] + Redacted)
			copied, at = ahead.to, ahead.to
			continue
		}
		if !isKeyByte(text[at]) {
			at++
			continue
		}
		end := skip(text, at, isKeyByte)
		if ahead.from > at {
			end = min(end, ahead.from)
		} else {
			ahead.from, ahead.to = commandPassword(text, text[at:end], end)
		}
		// In quoted JSON, a line break leaves its letter at the start of the next word.
		if at > 0 && text[at-1] == '\\' && strings.IndexByte("nrt", text[at]) >= 0 {
			at++
		}
		from, to := shapedSecret(text, at, end)
		if to <= from {
			from, to = names.secretAfter(text, at, end)
		}
		if to > from {
			out.WriteString(text[copied:max(from, copied)])
			out.WriteString(Redacted)
			copied, end = to, to
		}
		at = end
	}
	if copied == 0 {
		return text, names.sawName
	}
	return out.String() + text[copied:], names.sawName
}

// IsSecret reports whether Redact would take a field's value for a secret. It is for those who quote a value without its name.
func IsSecret(name, value string) bool {
	field := assignment{name: name, joint: "=", opening: `"`, value: value[:min(len(value), longestValue)]}
	kind := secrecyOf(name)
	return kind != ordinary && field.isSecret(kind)
}

func skip(text string, at int, over func(byte) bool) int {
	for at < len(text) && over(text[at]) {
		at++
	}
	return at
}

func isDigit(c byte) bool   { return c >= '0' && c <= '9' }
func isBlank(c byte) bool   { return c == ' ' || c == '\t' }
func isLower(c byte) bool   { return c >= 'a' && c <= 'z' }
func isUpper(c byte) bool   { return c >= 'A' && c <= 'Z' }
func isLetter(c byte) bool  { return isLower(c) || isUpper(c) }
func isKeyByte(c byte) bool { return isLetter(c) || isDigit(c) || c == '_' || c == '-' }
