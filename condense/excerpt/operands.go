package excerpt

import (
	"cmp"
	"slices"
	"strings"
)

// This file finds the passwords that only their place in a command marks.

// passwordPlaces holds the commands that take a password as their nth operand, not counting flags. Zero is the last one.
var passwordPlaces = map[string]int{
	"htpasswd -": 0, "vault login ": 1, "rabbitmqctl add_user ": 2, "rabbitmqctl change_password ": 2, "wpa_passphrase ": 2,
	"net user ": 2, "ngrok config add-authtoken ": 1, "mc alias set ": 4, "redis-cli AUTH ": 0, "ConvertTo-SecureString ": 1,
}

var placesByProgram = func() map[string][]string {
	byProgram := map[string][]string{}
	for command := range passwordPlaces {
		program, _, _ := strings.Cut(command, " ")
		byProgram[program] = append(byProgram[program], command)
	}
	return byProgram
}()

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

// placedPassword returns the password that only its place marks, for a program whose name ends at a place.
func placedPassword(text, program string, at int) (from, to int) {
	for _, command := range placesByProgram[program] {
		lead := command[len(program):]
		if !strings.HasPrefix(text[at:], lead) {
			continue
		}
		arguments := argumentsAt(text, at+strings.LastIndexByte(lead, ' '))
		isFlag := func(a argument) bool { return text[a.from] == '-' }
		isBatch := slices.ContainsFunc(arguments, func(a argument) bool { return isFlag(a) && strings.Contains(text[a.from:a.to], "b") })
		operands := slices.DeleteFunc(arguments, isFlag)
		place := cmp.Or(passwordPlaces[command], len(operands))
		if place == 0 || place > len(operands) || (program == "htpasswd" && !isBatch) {
			return 0, 0
		}
		operand := operands[place-1]
		if value := text[operand.from:operand.to]; !isPlaceholder(value) && !isNextSetting(value) {
			return operand.from, operand.to
		}
	}
	return 0, 0
}

// In any program, one of these passwordLetters soon after a user's flag is the password, if its value looks like one.
var (
	userFlags       = []string{"-u", "-U", "-D", "--user", "--username"}
	passwordLetters = []string{"-p", "-P", "-w", "-A"}
)

// pairedPassword returns the password that follows a user's flag, which ends at a place.
func pairedPassword(text string, at int) (from, to int) {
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
func fedPassword(text string, at int) (from, to int) {
	line, _, _ := strings.Cut(text[at:min(len(text), at+commandReach)], "\n")
	before, _, fed := strings.Cut(line, "<<<")
	if !fed || !strings.HasPrefix(before, " -S") {
		return 0, 0
	}
	from, to, _ = argumentAt(text[:at+len(line)], skip(text, at+len(before)+len("<<<"), isBlank))
	if from >= to || isPlaceholder(text[from:to]) {
		return 0, 0
	}
	return from, to
}
