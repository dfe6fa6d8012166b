package shell

import (
	"cmp"
	"regexp"
	"strings"
)

// powerShellMark is a cmdlet or an assignment.
const powerShellMark = `(?:(?:Get|Set|Add|New|Remove|Move|Copy|Rename|Out|Test|Select|Write|Invoke|Push|Pop|Stop|Start)-[A-Z]|\$[\w:]+ *=)`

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
	"set-location": "cd", "cd": "cd", "sl": "cd", "chdir": "cd", "push-location": "cd", "pop-location": "popd",
	"remove-item": "rm", "rm": "rm", "ri": "rm", "del": "rm", "erase": "rm", "rd": "rm",
	"move-item": "mv", "mv": "mv", "mi": "mv", "move": "mv", "rename-item": "mv", "ren": "mv",
	"copy-item": "cp", "cp": "cp", "copy": "cp", "new-item": "tee", "ni": "tee",
	"set-content": "tee", "out-file": "tee", "tee-object": "tee", "add-content": "tee",
	"get-content": "cat", "cat": "cat", "type": "cat", "gc": "cat", "select-string": "grep", "sls": "grep", "dir": "ls",
	"stop-process": "kill", "write-host": "echo", "write-output": "echo",
}

// asPosix rewrites an everyday cmdlet as its counterpart.
func asPosix(command *Command) {
	cmdlet := strings.ToLower(command.Program)
	program, isKnown := counterparts[cmdlet]
	if !isKnown {
		return
	}
	named, positional := parameters(command.Args)
	first := named["-path"] + named["-literalpath"] + named["-filepath"] + named["-id"]
	if first == "" && len(positional) > 0 {
		first, positional = positional[0], positional[1:]
	}
	if first == "" && command.Piped {
		first = Unknown
	}
	second := cmp.Or(named["-destination"], named["-newname"], named["-value"], strings.Join(positional, " "))
	args := strings.Split(first, ",")
	switch {
	case named["-whatif"] != "":
		program = ":"
	case strings.EqualFold(named["-itemtype"]+named["-type"], "directory"):
		program = "mkdir"
	case named["-name"] != "":
		args[0] = Join(args[0], named["-name"])
	case cmdlet == "rename-item" || cmdlet == "ren":
		args = append(args, Join(Join(args[0], ".."), second))
	case program == "mv" || program == "cp":
		args = append(args, second)
	case program == "tee":
		command.Input = second
	}
	if cmdlet == "add-content" || named["-append"] != "" {
		args = append(args, "-a")
	}
	command.Program, command.Args = program, args
	command.Muted = command.Muted || named["-erroraction"]+named["-ea"] != ""
}

// bareSwitch is a parameter that takes no value, or has it attached.
var bareSwitch = regexp.MustCompile(`^(?:-(?:force|recurse|raw|append|nonewline|passthru|noclobber|verbose|whatif|r|f|rf|fo|\w+:.*)|/\w)$`)

// parameters sorts a cmdlet's arguments. A list such as `a, b` becomes one.
func parameters(args []string) (named map[string]string, positional []string) {
	named = map[string]string{}
	args = strings.Split(strings.ReplaceAll(strings.Join(args, "\x00"), ",\x00", ","), "\x00")
	for i := 0; i < len(args); i++ {
		switch name := strings.ToLower(args[i]); {
		case bareSwitch.MatchString(name):
			named[name] = "true"
		case strings.HasPrefix(name, "-") && i+1 < len(args):
			i++
			named[name] = args[i]
		default:
			positional = append(positional, args[i])
		}
	}
	return named, positional
}
