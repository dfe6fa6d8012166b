package agent

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

// A host that does not run a call answers it with a sentence or two. This file reads such remarks.

const longestRemark = 400

// isRemark reports whether a result is one line of prose, in any language. The host may have written that in the
// tool's place, so it is no evidence of success.
func isRemark(text string) bool {
	const fewestWords = 3
	if text == "" || len(text) > longestRemark || strings.Contains(text, "\n") {
		return false
	}
	last, _ := utf8.DecodeLastRuneInString(text)
	if strings.ContainsRune(".!。！।", last) && !strings.HasSuffix(text, " .") {
		return true
	}
	isTechnical := func(r rune) bool {
		return !unicode.In(r, unicode.L, unicode.M) && !strings.ContainsRune(" ,;:'’，、：", r)
	}
	if strings.ContainsFunc(text, isTechnical) {
		return false
	}
	return last > unicode.MaxLatin1 || len(strings.Fields(text)) >= fewestWords
}

// foreignRefusal is "the user refused" in other languages. In one that it lacks, a refusal is still a remark.
var foreignRefusal = pattern(`(?i)^\W{0,2}(?:\pL{1,3}[ '’])?` +
	`(?:utilisateur|benutzer|nutzer|usuario|usuário|utilizador|utente|gebruiker|użytkownik|kullanıcı|пользователь|користувач|người dùng|pengguna|用户|用戶|使用者|ユーザー|사용자)` +
	`[^\n:'"@被]{0,50}?` +
	`(?:refus|rejet|abgelehnt|verweigert|rechaz|deneg|recus|rejeit|negou|rifiut|negato|geweigerd|afgewezen|odrzuci|odmówi|reddet|отклонил|запретил|відхилив|từ chối|menolak|拒绝|拒絕|拒否|却下|거부|거절)`)

func isForeignRefusal(text string) bool {
	return len(text) <= longestRemark && foreignRefusal().MatchString(text)
}

// awaitsApproval says that a call is held until someone allows it.
var awaitsApproval = pattern(`(?i)^[^\n]{0,80}?\b(?:(?:awaiting|pending|waiting (?:for|on))[ _-](?:[\w']+ ){0,3}(?:approv|confirm|permission|review)|` +
	`approval[ _-](?:is )?(?:required|pending|needed|requested))`)

// isHeld reports whether a result says that its call waits for approval. A look-up may say so of something else.
func isHeld(text string) bool {
	if len(text) > 2*longestRemark || !containsAny(strings.ToLower(text), "waiting", "pending", "approval") {
		return false
	}
	return awaitsApproval().MatchString(text)
}

var (
	approval    = pattern(`(?i)\b(?:approved|accepted|lgtm|go ahead|proceed)\b|^(?:ok|okay|yes)\b`)
	reservation = pattern(`(?i)\b(?:not|no|never|false|until|once|if|before)\b|n't\b`)
)

// approves reports whether the answer to a plan accepts it before it has any reservation.
func approves(text string) bool {
	sentences := strings.SplitAfter(firstLine(head(text, longestRemark)), ". ")
	for _, sentence := range sentences {
		if reservation().MatchString(sentence) {
			return false
		}
		if approval().MatchString(sentence) {
			return true
		}
	}
	return false
}

// unanswered is how a host says that the human gave no answer to a question.
var unanswered = pattern(`(?i)^\W?(?:(?:the )?(?:user|human) (?:did not|didn't|has not|is not|is (?:away|unavailable)|dismissed|closed|timed out)|` +
	`no (?:answer|response|reply) (?:was|from|within|received|given|provided)|(?:the )?(?:question|prompt|dialog)s? (?:was |were )?(?:dismissed|skipped|unanswered|timed out))`)

// cutShort is a last line by which any host says that a command did not end by itself.
var cutShort = pattern(`(?i)^\W?(?:\^C$|(?:(?:the )?(?:command|process|execution) (?:was )?(?:timed out|killed|terminated|interrupted))\b|(?:killed|terminated) by sig|timed out after)`)
