package excerpt

import (
	"slices"
	"strings"
)

// secrecy is how surely a name says that its value is a secret.
type secrecy uint8

const (
	ordinary secrecy = iota
	// doubtful names, such as "key" or "TOKEN_PROD", hold harmless things too.
	doubtful
	// keyLike names hold what a service has issued, and passwordLike ones what a person has chosen.
	keyLike
	passwordLike
)

// What the name of a secret ends in, in lower case and without separators.
var (
	passwordEndings = []string{"password", "passwd", "passphrase", "passcode", "pwd", "requirepass", "sshpass", "storepass", "keypass"}
	keyEndings      = []string{
		"secret", "secretid", "token", "apikey", "accesskey", "secretkey", "privatekey", "accountkey", "signingkey", "encryptionkey",
		"licensekey", "subscriptionkey", "masterkey", "credential", "credentials", "bearer", "basic", "authorization",
	}
)

var (
	// doubtfulWords make a name doubtful wherever they stand in it.
	doubtfulWords = []string{
		"password", "passwd", "pass", "pw", "pwd", "secret", "secrets", "token", "key", "keys", "apikey", "credential", "credentials", "creds",
		"auth", "sig", "signature", "session", "sessionid", "sid", "cookie", "psk", "pat", "salt",
	}
	// describingWords end the name of something about a secret, such as TOKEN_URL.
	describingWords = []string{"id", "ids", "name", "file", "path", "dir", "url", "uri", "type", "arn", "ref", "sha", "digest", "fingerprint"}
)

const longestName = 64

func secrecyOf(name string) secrecy {
	if len(name) > longestName || !mayNameSecret(name) || name == "PWD" || name == "OLDPWD" || name == "PASS" {
		return ordinary
	}
	words := wordsOf(name)
	joined, last := strings.Join(words, ""), words[len(words)-1]
	endsIn := func(ending string) bool { return strings.HasSuffix(joined, ending) }
	isShortForm := last == "pass" || last == "pw"
	switch {
	case slices.ContainsFunc(passwordEndings, endsIn), isShortForm && strings.ContainsAny(name, "_-"):
		return passwordLike
	case slices.ContainsFunc(keyEndings, endsIn), isShortForm, strings.HasSuffix(name, "_KEY"):
		return keyLike
	case slices.Contains(describingWords, last):
		return ordinary
	case slices.ContainsFunc(words, func(word string) bool { return slices.Contains(doubtfulWords, word) }):
		return doubtful
	}
	return ordinary
}

// tellingWords holds the words above by their first two letters, so that most names are passed over without being split.
var tellingWords = func() (index [32][32][]string) {
	for _, word := range slices.Concat(passwordEndings, keyEndings, doubtfulWords) {
		index[word[0]%32][word[1]%32] = append(index[word[0]%32][word[1]%32], word)
	}
	return index
}()

func mayNameSecret(name string) bool {
	for at := range len(name) - 1 {
		for _, word := range tellingWords[name[at]%32][name[at+1]%32] {
			if len(name)-at >= len(word) && strings.EqualFold(name[at:at+len(word)], word) {
				return true
			}
		}
	}
	return false
}

// wordsOf splits a name such as DB_PASSWORD2 or myAPIKey into its words, in lower case and without digits.
func wordsOf(name string) []string {
	var words []string
	for at := 0; at < len(name); {
		capitals := skip(name, at, isUpper)
		end := skip(name, capitals, isLower)
		if end > capitals && capitals > at+1 {
			end = capitals - 1 // the last capital starts the next word
		}
		if end > at {
			words = append(words, strings.ToLower(name[at:end]))
		}
		at = max(end, at+1)
	}
	return words
}

// singular makes "token" of "tokens", and leaves "pass" as it is.
func singular(name string) string {
	if stem := strings.TrimRight(name, "sS"); len(stem) == len(name)-1 {
		return stem
	}
	return name
}
