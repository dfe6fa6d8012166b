package shell

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// Outside quotes a backslash before a letter is kept, as it is far likelier to be Windows' separator than an escape.
var (
	bareEscape   = regexp.MustCompile(`\\([^\w.*])`)
	quotedEscape = regexp.MustCompile("\\\\([\"\\\\$`])")
)

// word returns the value of a word, and adds the commands that it substitutes.
func (w *walker) word(word *syntax.Word, in scope) string { return w.parts(word.Parts, bareEscape, in) }

func (w *walker) parts(parts []syntax.WordPart, escape *regexp.Regexp, in scope) string {
	var value strings.Builder
	in.Input, in.Output = "", ""
	for _, part := range parts {
		switch part := part.(type) {
		case *syntax.Lit:
			if escape != nil && strings.Contains(part.Value, `\`) {
				value.WriteString(escape.ReplaceAllString(part.Value, "$1"))
			} else {
				value.WriteString(part.Value)
			}
		case *syntax.SglQuoted:
			value.WriteString(part.Value)
		case *syntax.DblQuoted:
			value.WriteString(w.parts(part.Parts, quotedEscape, in))
		case *syntax.ParamExp:
			value.WriteString(w.source(part.Pos(), part.End()))
		case *syntax.CmdSubst:
			w.subshell(part.Stmts, in)
			value.WriteString(Unknown)
		case *syntax.ProcSubst:
			w.subshell(part.Stmts, in.optional())
			value.WriteString(Unknown)
		default:
			value.WriteString(Unknown)
		}
	}
	return value.String()
}

// source returns a span of the line as it was written.
func (w *walker) source(start, end syntax.Pos) string {
	from, to := int(start.Offset()), int(end.Offset())
	if w.origins != nil {
		from, to = w.origins[min(from, len(w.origins)-1)], w.origins[min(to, len(w.origins)-1)]
	}
	to = min(to, len(w.line))
	return w.line[min(from, to):to]
}

// wrappers run the command that follows them. Each has its flags that take a value.
var wrappers = map[string][]string{
	"sudo": {"-u", "-g"}, "env": {"-u"}, "timeout": {"-s", "-k"}, "nice": {"-n"}, "sshpass": {"-p", "-f"}, "xargs": {"-I", "-n", "-P", "-d"},
	"nohup": {}, "setsid": {}, "stdbuf": {}, "time": {}, "exec": {}, "npx": {"-p"}, "bunx": {}, "uvx": {"--from", "--with"},
	"uv run": {"--with"}, "poetry run": {}, "pipenv run": {}, "bundle exec": {}, "pnpm exec": {}, "python -m": {}, "python3 -m": {},
}

// unwrap returns the program that some words run in the end, and its arguments.
func unwrap(words []string) (program string, args []string) {
	for len(words) > 0 {
		program, words = strings.TrimSuffix(words[0][strings.LastIndexAny(words[0], `/\`)+1:], ".exe"), words[1:]
		if len(words) > 1 && wrappers[program+" "+words[0]] != nil {
			program, words = program+" "+words[0], words[1:]
		}
		if wrappers[program] == nil {
			break
		}
		if program == "xargs" {
			words = append(words, Unknown)
		}
		for len(words) > 1 && wrapperArgument.MatchString(words[0]) {
			if slices.Contains(wrappers[program], words[0]) {
				words = words[1:]
			}
			words = words[1:]
		}
	}
	return program, words
}

// wrapperArgument is a flag, a duration or a variable.
var wrapperArgument = regexp.MustCompile(`^(?:-|[\d.]+[smh]?$|\w+=)`)

// scriptOf returns the line that a command has another shell run, if it does.
func scriptOf(command Command) (script string, isPowerShell bool) {
	args := command.Args
	switch command.Program {
	case "sh", "bash", "zsh", "dash":
		if at := slices.IndexFunc(args, scriptFlag.MatchString); at >= 0 && at+1 < len(args) {
			return args[at+1], false
		}
		if Operands(args) == nil {
			return command.Input, false
		}
	case "powershell", "pwsh", "cmd":
		if at := slices.IndexFunc(args, scriptFlag.MatchString); at >= 0 {
			return lineOf(args[at+1:]), true
		}
	case "ssh":
		if operands := Operands(args, "-i", "-p", "-o", "-l", "-J", "-F", "-L", "-R"); operands != nil {
			return cmp.Or(strings.Join(args[slices.Index(args, operands[0])+1:], " "), command.Input), false
		}
	}
	return "", false
}

// lineOf takes one word for a whole line, and several for its words.
func lineOf(words []string) string {
	words = slices.Clone(words)
	for i, word := range words {
		if len(words) > 1 && strings.ContainsAny(word, " \n") {
			words[i] = "'" + strings.ReplaceAll(word, "'", "''") + "'"
		}
	}
	return strings.Join(words, " ")
}

var scriptFlag = regexp.MustCompile(`^(?:-[a-z]{0,3}c|(?i:-command|/c))$`)
