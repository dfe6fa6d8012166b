package excerpt

import (
	"slices"
	"strings"
)

// A passwordFlag is how a program takes a password on its command line.
type passwordFlag struct {
	flag string
	// glued says that the value follows with no space: "mysql -p shop" asks for the password, and shop is a database.
	glued bool
	// after stands between the user's name and the password, where the value has both.
	after byte
}

var (
	mysqlFlags = []passwordFlag{{flag: "-p", glued: true}}
	dashP      = []passwordFlag{{flag: "-p"}}
	dashW      = []passwordFlag{{flag: "-w"}}
	dashAuth   = []passwordFlag{{flag: "-a", after: ':'}, {flag: "--auth", after: ':'}}
)

// passwordFlags holds the programs whose flags don't say by their names that they take a password.
// "login" stands for the subcommand of docker, az, oc and their like.
var passwordFlags = map[string][]passwordFlag{
	"mysql": mysqlFlags, "mysqldump": mysqlFlags, "mysqladmin": {mysqlFlags[0], {flag: "password"}}, "mysqlsh": mysqlFlags, "mariadb": mysqlFlags, "mariadb-dump": mysqlFlags,
	"sshpass": dashP, "login": dashP, "mongo": dashP, "mongosh": dashP, "mongodump": dashP, "mongorestore": dashP, "cqlsh": dashP,
	"ldapsearch": dashW, "ldapmodify": dashW, "ldapadd": dashW,
	"http": dashAuth, "xh": dashAuth,
	"curl":      {{flag: "-u", after: ':'}, {flag: "--user", after: ':'}, {flag: "-U", after: ':'}, {flag: "--proxy-user", after: ':'}, {flag: "-b", after: '='}, {flag: "--cookie", after: '='}},
	"secret":    {{flag: "--body"}, {flag: "--from-literal", after: '='}},
	"nmcli":     {{flag: "password"}},
	"sqlplus":   {{after: '/'}},
	"lftp":      {{flag: "-u", after: ','}},
	"smbclient": {{flag: "-U", after: '%'}},
	"redis-cli": {{flag: "-a"}}, "valkey-cli": {{flag: "-a"}},
	"sqlcmd": {{flag: "-P"}}, "bcp": {{flag: "-P"}}, "zip": {{flag: "-P"}}, "unzip": {{flag: "-P"}}, "ipmitool": {{flag: "-P"}},
	"unrar": mysqlFlags, "rar": mysqlFlags, "7z": mysqlFlags,
	"openssl":       {{flag: "-k"}, {flag: "-pass", after: ':'}, {flag: "-passin", after: ':'}, {flag: "-passout", after: ':'}},
	"mosquitto_pub": {{flag: "-P"}}, "mosquitto_sub": {{flag: "-P"}}, "ssh-keygen": {{flag: "-N"}}, "useradd": dashP, "usermod": dashP,
	"plink": {{flag: "-pw"}}, "pscp": {{flag: "-pw"}}, "xfreerdp": {{flag: "/p", after: ':'}}, "add-generic-password": dashW,
}

// commandReach is how far after a program's name its flags are looked for.
const commandReach = 300

// flagPassword returns the password among the arguments of a program whose name ends at a place.
func flagPassword(text, program string, at int) (from, to int) {
	if strings.HasPrefix(text[at:], ".exe ") {
		at += len(".exe")
	}
	switch {
	case at == len(text) || text[at] != ' ':
		return 0, 0
	case program == "echo" || program == "printf":
		return pipedPassword(text, at)
	case program == "sudo":
		return fedPassword(text, at)
	case program[0] == '-' && slices.Contains(userFlags, program):
		return pairedPassword(text, at)
	}
	if from, to = placedPassword(text, program, at); to > from {
		return from, to
	}
	flags := passwordFlags[program]
	if flags == nil {
		return 0, 0
	}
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
		i := slices.IndexFunc(flags, func(f passwordFlag) bool { return strings.HasPrefix(word, f.flag) })
		if i >= 0 {
			if from, to = flags[i].valueAt(text, start+len(flags[i].flag)); to > from {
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

// passwordReaders mark a command that reads a password from its input.
var passwordReaders = []string{"sudo -S", "passwd", "-stdin", "--with-token", "--passphrase-fd", "secret set", "secret put"}

// pipedPassword returns the last argument of an echo that ends at a place, if a command reads it as a password.
func pipedPassword(text string, at int) (from, to int) {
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
	if !piped || !readsPassword || from >= to || isPlaceholder(text[from:to]) {
		return 0, 0
	}
	return from, to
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
