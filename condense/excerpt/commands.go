package excerpt

import (
	"slices"
	"strings"
)

// This file finds the passwords on a command line that no name gives away.

// A finder returns the password among the arguments of a program whose name ends at a place, or an empty span.
type finder func(text, program string, at int) (from, to int)

// A passwordFlag is how a program takes a password on its command line.
type passwordFlag struct {
	flag string
	// glued says that the value follows with no space: "mysql -p shop" asks for the password, and shop is a database.
	glued bool
	// after stands between the user's name and the password, where the value has both.
	after byte
}

// finders holds each program's, in the order in which they are tried. "login" stands for the subcommand of docker, az, oc and their like.
var finders = func() map[string][]finder {
	byProgram := map[string][]finder{}
	for _, row := range []struct {
		programs string
		find     finder
	}{
		{"echo printf", pipedPassword},
		{"sudo", fedPassword},
		{"-u -U -D --user --username", pairedPassword},

		{"htpasswd", operand(" -", lastOperand)},
		{"vault", operand(" login ", 1)},
		{"rabbitmqctl", operand(" add_user ", 2)},
		{"rabbitmqctl", operand(" change_password ", 2)},
		{"wpa_passphrase", operand(" ", 2)},
		{"net", operand(" user ", 2)},
		{"ngrok", operand(" config add-authtoken ", 1)},
		{"mc", operand(" alias set ", 4)},
		{"redis-cli", operand(" AUTH ", lastOperand)},
		{"ConvertTo-SecureString", operand(" ", 1)},

		{"mysql mysqldump mysqlsh mariadb mariadb-dump unrar rar 7z", flags{{flag: "-p", glued: true}}.find},
		{"mysqladmin", flags{{flag: "-p", glued: true}, {flag: "password"}}.find},
		{"sshpass login mongo mongosh mongodump mongorestore cqlsh useradd usermod", flags{{flag: "-p"}}.find},
		{"sqlcmd bcp zip unzip ipmitool mosquitto_pub mosquitto_sub", flags{{flag: "-P"}}.find},
		{"ldapsearch ldapmodify ldapadd add-generic-password", flags{{flag: "-w"}}.find},
		{"http xh", flags{{flag: "-a", after: ':'}, {flag: "--auth", after: ':'}}.find},
		{"curl", flags{{flag: "-u", after: ':'}, {flag: "--user", after: ':'}, {flag: "-U", after: ':'}, {flag: "--proxy-user", after: ':'}, {flag: "-b", after: '='}, {flag: "--cookie", after: '='}}.find},
		{"secret", flags{{flag: "--body"}, {flag: "--from-literal", after: '='}}.find},
		{"nmcli", flags{{flag: "password"}}.find},
		{"sqlplus", flags{{after: '/'}}.find},
		{"lftp", flags{{flag: "-u", after: ','}}.find},
		{"smbclient", flags{{flag: "-U", after: '%'}}.find},
		{"redis-cli valkey-cli", flags{{flag: "-a"}}.find},
		{"openssl", flags{{flag: "-k"}, {flag: "-pass", after: ':'}, {flag: "-passin", after: ':'}, {flag: "-passout", after: ':'}}.find},
		{"ssh-keygen", flags{{flag: "-N"}}.find},
		{"plink pscp", flags{{flag: "-pw"}}.find},
		{"xfreerdp", flags{{flag: "/p", after: ':'}}.find},
	} {
		for program := range strings.FieldsSeq(row.programs) {
			byProgram[program] = append(byProgram[program], row.find)
		}
	}
	return byProgram
}()

// commandReach is how far after a program's name its arguments are read.
const commandReach = 300

// commandPassword is the finder for any word of a text.
func commandPassword(text, program string, at int) (from, to int) {
	if strings.HasPrefix(text[at:], ".exe ") {
		at += len(".exe")
	}
	if at == len(text) || text[at] != ' ' {
		return 0, 0
	}
	for _, find := range finders[program] {
		if from, to = find(text, program, at); to > from && !isPlaceholder(text[from:to]) {
			return from, to
		}
	}
	return 0, 0
}

// flags are those of one program that take a password.
type flags []passwordFlag

func (all flags) find(text, program string, at int) (from, to int) {
	line := text[:min(len(text), at+commandReach)]
	for at < len(line) {
		start := skip(line, at, isBlank)
		if strings.HasPrefix(line[start:], "\\\n") {
			at = start + len("\\\n")
			continue
		}
		if start == len(line) || strings.IndexByte("\r\n|;&`", line[start]) >= 0 {
			break
		}
		_, _, at = argumentAt(line, start)
		word := line[start:at]
		if program == "curl" && isBundle(word) {
			start, word = at-len("-u"), "-u"
		}
		i := slices.IndexFunc(all, func(f passwordFlag) bool { return strings.HasPrefix(word, f.flag) })
		if i >= 0 {
			if from, to = all[i].valueAt(text, start+len(all[i].flag)); to > from {
				return from, to
			}
		}
		if program == "sshpass" && word[0] != '-' {
			break // the flags that follow are those of the program that it runs
		}
	}
	return 0, 0
}

// isBundle reports whether a word is several short flags that end in the user's, as -sSu does.
func isBundle(word string) bool {
	return len(word) > len("-u") && word[0] == '-' && strings.Trim(word[1:], "sSfLkiv") == "u" && strings.HasSuffix(word, "u")
}

// valueAt returns the password that follows the flag, which ends at a place.
func (f passwordFlag) valueAt(text string, at int) (from, to int) {
	text = text[:min(len(text), at+commandReach)]
	switch {
	case at == len(text):
		return 0, 0
	case text[at] == '=':
		at++
	case isBlank(text[at]) && !f.glued:
		at = skip(text, at, isBlank)
	case len(f.flag) > len("-p"):
		return 0, 0 // another flag starts with this one
	}
	from, to, _ = argumentAt(text, at)
	if f.after != 0 {
		separator := strings.IndexByte(text[from:to], f.after)
		if separator < 0 {
			return 0, 0
		}
		from += separator + 1
	}
	if from >= to || text[from] == '-' || isPlaceholder(text[from:to]) {
		return 0, 0
	}
	return from, to
}

// argumentAt returns the span of the argument that starts at a place, without its quotes, and where it ends.
func argumentAt(text string, at int) (from, to, end int) {
	if at < len(text) && (text[at] == '"' || text[at] == '\'') {
		if length := strings.IndexAny(text[at+1:], text[at:at+1]+"\n"); length >= 0 && text[at+1+length] != '\n' {
			return at + 1, at + 1 + length, at + 2 + length
		}
	}
	to = skip(text, at, func(c byte) bool { return c > ' ' && c != '`' && c != ';' && c != '"' && c != '\'' })
	return at, to, max(to, at+1)
}
