package excerpt

import (
	"cmp"
	"slices"
	"strings"
)

// This file finds the passwords that only their place in a command marks.

// An argument is a word of a command line, without its quotes.
type argument struct{ from, to int }

// argumentsAt returns the words from a place to the end of their command.
func argumentsAt(text string, at int) []argument {
	line := text[:min(len(text), at+commandReach)]
	var arguments []argument
	for {
		at = skip(line, at, isBlank)
		if at >= len(line) || strings.IndexByte("\r\n|;&`<>#", line[at]) >= 0 || strings.HasPrefix(line[at:], "2>") {
			return arguments
		}
		var next argument
		next.from, next.to, at = argumentAt(line, at)
		if next.to > next.from {
			arguments = append(arguments, next)
		}
	}
}

// lastOperand stands for the number of a command's last operand.
const lastOperand = 0

// operand finds the password that is the nth operand, not counting flags, where the program's name is followed by lead.
func operand(lead string, n int) finder {
	return func(text, program string, at int) (from, to int) {
		if !strings.HasPrefix(text[at:], lead) {
			return 0, 0
		}
		arguments := argumentsAt(text, at+strings.LastIndexByte(lead, ' '))
		isFlag := func(a argument) bool { return text[a.from] == '-' }
		isBatch := slices.ContainsFunc(arguments, func(a argument) bool { return isFlag(a) && strings.Contains(text[a.from:a.to], "b") })
		operands := slices.DeleteFunc(arguments, isFlag)
		place := cmp.Or(n, len(operands))
		if place == 0 || place > len(operands) || (program == "htpasswd" && !isBatch) {
			return 0, 0
		}
		if found := operands[place-1]; !isNextSetting(text[found.from:found.to]) {
			return found.from, found.to
		}
		return 0, 0
	}
}

// In any program, one of these soon after a user's flag gives the password, if its value looks like one.
var passwordLetters = []string{"-p", "-P", "-w", "-A"}

// pairedPassword returns the password that follows a user's flag, which ends at a place.
func pairedPassword(text, _ string, at int) (from, to int) {
	const shortest, mostBetween = 6, 6
	arguments := argumentsAt(text, at)
	for i := 1; i+1 < len(arguments) && i <= mostBetween; i++ {
		flag, value := text[arguments[i].from:arguments[i].to], text[arguments[i+1].from:arguments[i+1].to]
		looksSecret := len(value) >= shortest && isMixed(value) && !strings.ContainsAny(value, "/:.") && value[0] != '-'
		if slices.Contains(passwordLetters, flag) && looksSecret && !isPlaceholder(value) {
			return arguments[i+1].from, arguments[i+1].to
		}
	}
	return 0, 0
}

// fedPassword returns the here-string that ends a `sudo -S`, whose name ends at a place.
func fedPassword(text, _ string, at int) (from, to int) {
	line, _, _ := strings.Cut(text[at:min(len(text), at+commandReach)], "\n")
	before, _, fed := strings.Cut(line, "<<<")
	if !fed || !strings.HasPrefix(before, " -S") {
		return 0, 0
	}
	from, to, _ = argumentAt(text[:at+len(line)], skip(text, at+len(before)+len("<<<"), isBlank))
	return from, to
}

// passwordReaders mark a command that reads a password from its input.
var passwordReaders = []string{"sudo -S", "passwd", "-stdin", "--with-token", "--passphrase-fd", "secret set", "secret put"}

// pipedPassword returns the last argument of an echo that ends at a place, if a command reads it as a password.
func pipedPassword(text, _ string, at int) (from, to int) {
	line := text[:min(len(text), at+commandReach)]
	for at < len(line) && strings.IndexByte("\r\n|;&`", line[at]) < 0 {
		if isBlank(line[at]) {
			at++
			continue
		}
		from, to, at = argumentAt(line, at)
	}
	reader, piped := strings.CutPrefix(line[min(at, len(line)):], "|")
	if end := strings.IndexAny(reader, "\n|;&"); end >= 0 {
		reader = reader[:end]
	}
	readsPassword := slices.ContainsFunc(passwordReaders, func(mark string) bool { return strings.Contains(reader, mark) })
	if !piped || !readsPassword {
		return 0, 0
	}
	return from, to
}
