package excerpt

import "strings"

// This file finds the secrets that their own shape gives away.

// keyPrefixes start the keys of well-known services.
var keyPrefixes = []string{
	"sk-", "sk_live_", "sk_test_", "rk_live_", "rk_test_", "whsec_", "ghp_", "gho_", "ghu_", "ghs_", "ghr_", "github_pat_",
	"glpat-", "xoxb-", "xoxp-", "xoxa-", "xoxs-", "xapp-", "AIza", "GOCSPX-", "hf_", "npm_", "pypi-", "gsk_", "xai-", "pplx-",
	"r8_", "dop_v1_", "shpat_", "lin_api_", "ntn_", "sbp_", "tvly-", "nvapi-",
}

// shapedSecret returns the span of the secret that the word text[at:end] is, or opens.
func shapedSecret(text string, at, end int) (from, to int) {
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
	case isDottedKey(word, rest):
		return at, skip(text, end, func(c byte) bool { return isKeyByte(c) || c == '.' })
	case strings.HasPrefix(rest, ": ") && strings.HasSuffix(word, "Cookie"):
		return passwordFlag{after: '='}.valueAt(text, end+len(":"))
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
			return longest >= 20 || isMixed(body) && (longest >= 10 || mixed && len(body) >= shortestKey)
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

// privateKey returns the body of a PEM block whose "-----BEGIN" ends at a place.
func privateKey(text string, at int) (from, to int) {
	const longestLabel, longestBlock = 64, 16 << 10
	label, _, closed := strings.Cut(text[at:min(len(text), at+longestLabel)], "-----")
	if !closed || !strings.Contains(label, "PRIVATE KEY") {
		return 0, 0
	}
	from = at + len(label) + len("-----")
	block, _, _ := strings.Cut(text[from:min(len(text), from+longestBlock)], "-----BEGIN")
	if end := strings.Index(block, "-----END"); end >= 0 {
		return from, from + end
	}
	return from, from + cutOffKeyLength(block)
}

// cutOffKeyLength measures a key that has no end mark. Its rows may stand behind an indent, a number or a file's name.
func cutOffKeyLength(block string) int {
	const shortestRow, widestMargin = 40, 120
	isBase64 := func(c byte) bool { return isLetter(c) || isDigit(c) || c == '+' || c == '/' || c == '=' }
	length := 0
	for at := 0; at < len(block) && at-length <= widestMargin; at++ {
		end := skip(block, at, isBase64)
		if end-at >= shortestRow {
			length = end
		}
		at = end
	}
	// The cut may have left a part of one more row.
	start := skip(block, length, func(c byte) bool { return c <= ' ' || c == '\\' })
	if end := skip(block, start, isBase64); end > start && (end == len(block) || strings.IndexByte("\r\n\\"+quotes, block[end]) >= 0) {
		return end
	}
	return length
}

// webhookPaths start the addresses whose last part is all that anyone needs to post to them.
var webhookPaths = []string{"hooks.slack.com/services/", "discord.com/api/webhooks/", "discordapp.com/api/webhooks/", "api.telegram.org/bot", "hooks.zapier.com/hooks/catch/"}

// urlSecret returns the password or the token in an address whose host starts at a place.
func urlSecret(text string, at int) (from, to int) {
	for _, start := range webhookPaths {
		if strings.HasPrefix(text[at:], start) {
			from = at + len(start)
			to = skip(text, from, func(c byte) bool { return isKeyByte(c) || c == ':' || (c == '/' && strings.HasSuffix(start, "/")) })
			return from, to
		}
	}
	end := skip(text, at, func(c byte) bool { return c > ' ' && strings.IndexByte("/\"'`<>", c) < 0 })
	host := strings.LastIndexByte(text[at:end], '@')
	if host < 0 {
		return 0, 0
	}
	user, password, _ := strings.Cut(text[at:at+host], ":")
	switch {
	case password != "" && !isPlaceholder(password):
		return at + len(user) + 1, at + host
	case password == "" && len(user) >= shortestKey && isMixed(user) && !isPlaceholder(user):
		return at, at + len(user) // a token in the user's place
	}
	return 0, 0
}

// isBotToken knows a token that is a number, a colon and a key, as Telegram's are.
func isBotToken(word, rest string) bool {
	const shortestNumber, shortestBotKey = 8, 30
	return strings.HasPrefix(rest, ":AA") && digits(word) >= shortestNumber && skip(rest, 1, isKeyByte) > shortestBotKey
}
