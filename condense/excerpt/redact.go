// Package excerpt quotes conversation text: shorter, without secrets, and unable to pass for anything but a quote.
// Every function takes time linear in the text.
package excerpt

import (
	"slices"
	"strings"
)

// Redacted stands where a secret stood.
const Redacted = "[redacted]"

// keyPrefixes start the keys of well-known services.
var keyPrefixes = []string{
	"sk-", "sk_live_", "sk_test_", "rk_live_", "rk_test_", "whsec_", "ghp_", "gho_", "ghu_", "ghs_", "ghr_", "github_pat_",
	"glpat-", "xoxb-", "xoxp-", "xoxa-", "xoxs-", "xapp-", "AIza", "GOCSPX-", "hf_", "npm_", "pypi-", "gsk_", "xai-", "pplx-",
	"r8_", "dop_v1_", "shpat_", "lin_api_", "ntn_", "sbp_", "tvly-", "nvapi-",
}

// What the name of a secret ends in, in lower case and without separators.
var (
	passwordNames = []string{"password", "passwd", "passphrase", "pwd", "requirepass"}
	secretNames   = []string{
		"secret", "token", "apikey", "accesskey", "secretkey", "privatekey", "accountkey", "signingkey", "encryptionkey",
		"licensekey", "subscriptionkey", "credential", "credentials", "bearer",
	}
	grantingParameters = []string{"key", "sig", "signature", "x-amz-signature", "x-goog-signature", "auth", "pass"}
)

const (
	shortestKey    = 16
	shortestSecret = 8
	longestName    = 64
	// longestValue is how much of a value is looked at to judge it.
	longestValue = 128
)

// Redact replaces API keys, tokens, private keys and passwords. Hashes and identifiers stay.
func Redact(text string) string {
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
			ahead.from, ahead.to = flagPassword(text, text[at:end], end)
		}
		if from, to := secretAt(text, at, end); to > from {
			out.WriteString(text[copied:from])
			out.WriteString(Redacted)
			copied, end = to, to
		}
		at = end
	}
	if copied == 0 {
		return text
	}
	return out.String() + text[copied:]
}

// secretAt returns the span of the secret that the word text[at:end] is, or introduces.
func secretAt(text string, at, end int) (from, to int) {
	// In quoted JSON, a line break leaves its letter at the start of the next word.
	if at > 0 && text[at-1] == '\\' && strings.IndexByte("nrt", text[at]) >= 0 {
		at++
	}
	word, rest := text[at:end], text[end:]
	switch {
	case len(word) < 3:
		return 0, 0
	case strings.HasSuffix(word, "-----BEGIN"):
		return privateKey(text, end)
	case strings.HasPrefix(rest, "://"):
		return urlSecret(text, end+len("://"))
	case len(word) >= shortestKey && isKey(word):
		return at, end
	case isBotToken(word, rest):
		return end + 1, skip(text, end+1, isKeyByte)
	case strings.HasPrefix(rest, " ") && (word == "IDENTIFIED" || word == "identified" || word == "PASSWORD" && strings.HasPrefix(rest, " '")):
		return sqlPassword(text, end)
	case isDottedKey(word, rest):
		return at, skip(text, end, func(c byte) bool { return isKeyByte(c) || c == '.' })
	case word == "Bearer" || word == "bearer" || word == "Basic" || word == "token" && strings.HasSuffix(text[:at], "ization: "):
		from = skip(text, end, isBlank)
		to = skip(text[:min(len(text), from+longestValue)], from, isValueByte)
		value := text[from:to]
		isNoWord := len(value) >= shortestSecret || strings.ContainsAny(value, "0123456789")
		inHeader := strings.HasSuffix(text[:at], "ization: ") && isNoWord && !isPlaceholder(value)
		looksRandom := len(value) >= shortestKey && (isRandom(value) || strings.HasSuffix(value, "="))
		if from > end && (inHeader || looksRandom) {
			return from, skip(text, to, isValueByte)
		}
	case word == "Cookie" && strings.HasPrefix(rest, ": "):
		return passwordFlag{after: '='}.valueAt(text, end+len(":"))
	case len(word) <= longestName:
		return assignedSecret(text, word, end)
	}
	return 0, 0
}

func isKey(word string) bool {
	if len(word) == 20 && (strings.HasPrefix(word, "AKIA") || strings.HasPrefix(word, "ASIA")) {
		return word == strings.ToUpper(word) && !strings.ContainsAny(word, "_-")
	}
	for _, prefix := range keyPrefixes {
		if body, ok := strings.CutPrefix(word, prefix); ok {
			longest := 0
			for piece := range strings.FieldsFuncSeq(body, func(r rune) bool { return r == '-' || r == '_' }) {
				longest = max(longest, len(piece))
			}
			// Names such as npm_config_registry are made of short words.
			mixed := body != strings.ToLower(body) || len(body) >= 2*shortestKey
			return longest >= 20 || isRandom(body) && (longest >= 10 || mixed && len(body) >= shortestKey)
		}
	}
	return false
}

// isDottedKey knows JSON Web Tokens, and Google's and SendGrid's tokens.
func isDottedKey(word, rest string) bool {
	if !strings.HasPrefix(rest, ".") {
		return false
	}
	if word == "ya29" {
		return skip(rest, 1, isKeyByte) > shortestKey
	}
	return strings.HasPrefix(word, "eyJ") && strings.HasPrefix(rest, ".eyJ")
}

// privateKey returns the body of a PEM block, which may have been cut off.
func privateKey(text string, at int) (from, to int) {
	label, _, closed := strings.Cut(text[at:min(len(text), at+longestName)], "-----")
	if !closed || !strings.Contains(label, "PRIVATE KEY") {
		return 0, 0
	}
	from = at + len(label) + len("-----")
	const longestBlock = 16 << 10
	block := text[from:min(len(text), from+longestBlock)]
	if end := strings.Index(block, "-----"); end >= 0 && strings.HasPrefix(block[end:], "-----END") {
		return from, from + end
	}
	return from, skip(text, from, func(c byte) bool { return isKeyByte(c) || strings.IndexByte("+/=\r\n\\", c) >= 0 })
}

// assignedSecret returns the value in NAME=value, "name": "value" or --name value, if the name is a secret's.
func assignedSecret(text, name string, at int) (from, to int) {
	isQuote := func(c byte) bool { return c == '"' || c == '\'' || c == '\\' || c == '`' }
	sign := skip(text, skip(text, at, isQuote), isBlank)
	from = skip(text, sign, func(c byte) bool { return c == ':' || c == '=' || c == '>' })
	isFlag := name[0] == '-' || strings.HasPrefix(name, "aws_") || name == "_authToken"
	if (from == sign && !isFlag) || text[sign:from] == "::" {
		return 0, 0
	}
	password, secret := kindOfName(name)
	// In an address, the parameters that grant access have short names.
	if before := at - len(name) - 1; before >= 0 && (text[before] == '?' || text[before] == '&') && slices.Contains(grantingParameters, strings.ToLower(name)) {
		secret = true
	}
	// "pass" is also a verdict and a verb, so it names a secret only in a list of options or under a dotted name.
	if before := at - len(name) - 1; name == "pass" && before >= 0 && (text[before] == ',' || text[before] == '.') && text[at] == '=' {
		secret = true
	}
	if !password && !secret {
		return 0, 0
	}
	opening := skip(text, from, isBlank)
	tight := opening == at+1 && (text[at] == '=' || name[0] == '-')
	from = skip(text, opening, isQuote)
	quoted := from > opening
	inside := isValueByte
	if quoted {
		inside = func(c byte) bool { return !isQuote(c) && (c > ' ' || c == ' ' && password && text[from] != ' ') }
	}
	to = skip(text[:min(len(text), from+longestValue)], from, inside)
	value := text[from:to]
	code := !quoted && (to < len(text) && (text[to] == '(' || text[to] == '[') || isSelector(value))
	switch {
	case len(value) < 4 || code || isPlaceholder(value) || value[0] == '-':
		return 0, 0
	case password && (quoted || tight && !strings.Contains(strings.ToLower(value), "password") || len(value) >= 7 && isRandom(value)),
		len(value) >= shortestSecret && isRandom(value),
		len(value) >= 2*shortestKey && tight && !strings.ContainsAny(value, "_ "),
		len(value) >= shortestKey && (quoted || tight) && !strings.ContainsAny(value, "_/ ") && name == strings.ToUpper(name):
		return from, skip(text, to, inside)
	}
	return 0, 0
}

// NamesSecret reports whether a variable or field of this name holds a secret.
func NamesSecret(name string) bool {
	if name == "" {
		return false
	}
	password, secret := kindOfName(name)
	return password || secret
}

func kindOfName(name string) (password, secret bool) {
	if strings.IndexByte("dDeEtTnNyYlLsSrRW", name[len(name)-1]) < 0 || name == "PWD" || name == "OLDPWD" {
		return false, false
	}
	var buffer [longestName]byte
	plain := buffer[:0]
	for i := range len(name) {
		if c := name[i]; c != '_' && c != '-' {
			plain = append(plain, c|0x20)
		}
	}
	endsIn := func(suffix string) bool {
		return len(plain) >= len(suffix) && string(plain[len(plain)-len(suffix):]) == suffix
	}
	return slices.ContainsFunc(passwordNames, endsIn) || strings.HasSuffix(name, "_PASS") || strings.HasSuffix(name, "_PW") || strings.HasSuffix(name, "-pass") || name == "SSHPASS",
		slices.ContainsFunc(secretNames, endsIn) || strings.HasSuffix(name, "_KEY")
}

func isPlaceholder(value string) bool {
	return strings.IndexByte("$<{[%*/~", value[0]) >= 0 || strings.HasPrefix(value, "./") || strings.Contains(value, "://") ||
		slices.Contains([]string{"true", "false", "null", "none", "password", "string", "uint8array"}, strings.ToLower(value))
}

// isSelector reports whether a value reads as code, such as config.oauth2.token.
func isSelector(value string) bool {
	return strings.Contains(value, ".") && !slices.ContainsFunc(strings.Split(value, "."), func(piece string) bool {
		return piece == "" || isDigit(piece[0]) || strings.ContainsAny(piece, "-+/=!@#") || digits(piece) > 2
	})
}

// isRandom reports whether a value mixes letters and digits.
func isRandom(value string) bool {
	count := digits(value)
	return count > 0 && strings.ContainsFunc(value, func(r rune) bool { return r|0x20 >= 'a' && r|0x20 <= 'z' })
}

func digits(value string) (count int) {
	for i := range len(value) {
		if isDigit(value[i]) {
			count++
		}
	}
	return count
}

func skip(text string, at int, over func(byte) bool) int {
	for at < len(text) && over(text[at]) {
		at++
	}
	return at
}

func isDigit(c byte) bool { return c >= '0' && c <= '9' }
func isBlank(c byte) bool { return c == ' ' || c == '\t' }
func isKeyByte(c byte) bool {
	return c|0x20 >= 'a' && c|0x20 <= 'z' || isDigit(c) || c == '_' || c == '-'
}

func isValueByte(c byte) bool {
	return c > ' ' && c < 0x7f && strings.IndexByte("\"'`\\,;&()[]<>}", c) < 0
}
