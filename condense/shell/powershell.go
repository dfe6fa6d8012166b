package shell

import (
	"regexp"
	"slices"
	"strings"
)

// powerShellMark is a cmdlet or an assignment.
const powerShellMark = `(?:(?:Get|Set|Add|New|Remove|Move|Copy|Rename|Out|Test|Select|Write|Invoke|Push|Stop|Start)-[A-Z]|\$[\w:]+ *=)`

var (
	powerShellSign     = regexp.MustCompile(powerShellMark)
	startsAsPowerShell = regexp.MustCompile(`^` + powerShellMark)
	// foreignToken is what PowerShell spells otherwise than Bash: strings, comments, escapes, assignments, keywords,
	// the call operator and brackets.
	foreignToken = regexp.MustCompile("(?s)@'\r?\n.*?(?:\n'@|$)|@\"\r?\n.*?(?:\n\"@|$)|'[^']*'?|\"(?:`.|[^\"])*\"?|\\B#[^\n]*|`\r?.|" +
		`\$[\w:]+ *= *|\b(?:if|for|while|do|function)\b *[({]|&&|>&|& |[$@]?[({]|[}\\]`)
	inString = strings.NewReplacer("`\"", `\"`, "`$", `\$`, "`n", "\n", "`", "", `\`, `\\`)
)

// respell writes PowerShell's everyday syntax as Bash. It also returns the place in line of each byte that it wrote.
func respell(line string) (string, []int) {
	var out strings.Builder
	var origins []int
	copied := 0
	for _, span := range append(foreignToken.FindAllStringIndex(line, -1), []int{len(line), len(line)}) {
		spelt := inBash(line[span[0]:span[1]], line[span[1]:])
		out.WriteString(line[copied:span[0]] + spelt)
		for at := copied; at < span[0]+len(spelt); at++ {
			origins = append(origins, min(at, span[0]))
		}
		copied = span[1]
	}
	return out.String(), append(origins, len(line))
}

func inBash(token, rest string) string {
	switch {
	case token == "", token == "&&", token == ">&", token[0] == '\'', token[0] == '#':
		return token
	case token[0] == '"':
		return inString.Replace(token)
	case strings.HasPrefix(token, "@'"), strings.HasPrefix(token, `@"`):
		return "'" + strings.ReplaceAll(strings.Trim(token, "@'\"\r\n"), "'", `'\''`) + "'"
	case token[0] == '`':
		return `\` + strings.TrimPrefix(token[1:], "\r")
	case token == `\`:
		return `\\`
	case token == "& ":
		return ""
	case token == "}":
		return ")"
	case strings.HasSuffix(token, "("):
		return "$( "
	case strings.HasSuffix(token, "{"):
		return " <( " // a block may not run
	}
	name := strings.ReplaceAll(strings.Trim(token, "$= "), ":", "_")
	if rest != "" && strings.ContainsAny(rest[:1], `'"@`) {
		return name + "="
	}
	return name + "=" + Unknown + " "
}

// counterparts holds the POSIX program for each everyday cmdlet and alias.
var counterparts = map[string]string{
	"set-location": "cd", "sl": "cd", "chdir": "cd", "push-location": "cd", "pop-location": "popd",
	"remove-item": "rm", "ri": "rm", "del": "rm", "erase": "rm", "rd": "rm",
	"move-item": "mv", "mi": "mv", "move": "mv", "rename-item": "mv", "ren": "mv", "rni": "mv",
	"copy-item": "cp", "cpi": "cp", "copy": "cp", "new-item": "tee", "ni": "tee",
	"set-content": "tee", "out-file": "tee", "tee-object": "tee", "add-content": "tee", "ac": "tee",
	"get-content": "cat", "gc": "cat", "select-string": "grep", "sls": "grep", "dir": "ls", "stop-process": "kill",
	"write-host": "echo", "write-output": "echo",
}

// switches are the parameters of those cmdlets that take no value.
var switches = []string{"-force", "-recurse", "-raw", "-append", "-nonewline", "-passthru", "-noclobber", "-verbose", "-whatif", "-r", "-f", "-rf", "-fo"}

// asPosix rewrites an everyday cmdlet as its counterpart.
func asPosix(command *Command, isPowerShell bool) {
	name := strings.ToLower(command.Program)
	program, known := counterparts[name]
	switch {
	case isPowerShell && name == "type":
		program = "cat"
	case isPowerShell && slices.Contains([]string{"rm", "mv", "cp", "cat", "cd"}, name):
		program = name
	case !known:
		return
	}
	named, positional := parameters(command.Args)
	take := func(names ...string) string {
		for _, name := range names {
			if value := named[name]; value != "" {
				return value
			}
		}
		if len(positional) == 0 {
			return ""
		}
		first := positional[0]
		positional = positional[1:]
		return first
	}
	args := strings.Split(take("-path", "-literalpath", "-filepath", "-id"), ",")
	if args[0] == "" && command.Piped {
		args[0] = Unknown
	}
	switch {
	case named["-whatif"] != "":
		program = ":"
	case strings.EqualFold(named["-itemtype"]+named["-type"], "directory"):
		program = "mkdir"
	case named["-name"] != "":
		args[0] = Join(args[0], named["-name"])
	case strings.HasPrefix(name, "r") && program == "mv":
		args = append(args, Join(Join(args[0], ".."), take("-newname")))
	case program == "mv" || program == "cp":
		args = append(args, take("-destination"))
	case program == "tee":
		command.Input = take("-value", "-inputobject")
	}
	if name == "add-content" || name == "ac" || named["-append"] != "" {
		args = append(args, "-a")
	}
	command.Program, command.Args = program, args
	command.Muted = command.Muted || named["-erroraction"]+named["-ea"] != ""
}

// parameters sorts a cmdlet's arguments. A list such as `a, b` becomes one.
func parameters(args []string) (named map[string]string, positional []string) {
	named = map[string]string{}
	for len(args) > 0 {
		name := strings.ToLower(args[0])
		if slices.Contains(switches, name) || strings.HasPrefix(name, "-") && strings.Contains(name, ":") || len(name) == 2 && name[0] == '/' {
			named[name], args = "true", args[1:]
			continue
		}
		isNamed := strings.HasPrefix(name, "-") && len(args) > 1
		if isNamed {
			args = args[1:]
		}
		end := 1
		for end < len(args) && strings.HasSuffix(args[end-1], ",") {
			end++
		}
		if value := strings.Join(args[:end], ""); isNamed {
			named[name] = value
		} else {
			positional = append(positional, value)
		}
		args = args[end:]
	}
	return named, positional
}
