package shell

import (
	"cmp"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// A walker turns the syntax tree of one shell's line into commands.
type walker struct {
	*Script
	line string
	// origins holds, for PowerShell, the place in line of each byte that was parsed.
	origins   []int
	folder    string
	variables map[string]string
	// stopsOnError and failsPipes are the shell's options -e and pipefail.
	stopsOnError, failsPipes bool
}

// A scope is what the commands of a statement inherit from those around it.
type scope struct {
	Command
	depth int
}

func (s scope) unproven() scope {
	s.Proven = false
	return s
}

func (s scope) optional() scope {
	s.Proven, s.Optional = false, true
	return s
}

func (w *walker) last() int { return len(w.Commands) - 1 }

// list walks statements that follow each other. The status is that of the last one.
func (w *walker) list(statements []*syntax.Stmt, in scope) {
	for i, statement := range statements {
		chain, isChain := statement.Cmd.(*syntax.BinaryCmd)
		stops := w.stopsOnError && (!isChain || isPipe(chain))
		if stops || i == len(statements)-1 {
			w.statement(statement, in)
		} else {
			w.statement(statement, in.unproven())
		}
		if stops {
			in.Needs = w.last()
		}
	}
}

// subshell walks statements whose changes of folder don't last.
func (w *walker) subshell(statements []*syntax.Stmt, in scope) {
	folder := w.folder
	w.list(statements, in)
	w.folder = folder
}

func (w *walker) statement(statement *syntax.Stmt, in scope) {
	if len(w.Commands) >= mostCommands {
		w.Unread = true
		return
	}
	in.Detached = in.Detached || statement.Background
	in.Proven = in.Proven && !statement.Background && !statement.Negated
	for _, redirect := range statement.Redirs {
		w.redirect(redirect, &in)
	}
	switch command := statement.Cmd.(type) {
	case nil:
		w.add([]string{":"}, in)
	case *syntax.CallExpr:
		w.call(command, in)
	case *syntax.DeclClause:
		w.assign(command.Args, true, in.unproven())
	case *syntax.BinaryCmd:
		w.chain(command, in)
	case *syntax.Block:
		w.list(command.Stmts, in)
	case *syntax.Subshell:
		w.subshell(command.Stmts, in)
	case *syntax.TimeClause:
		if command.Stmt != nil {
			w.statement(command.Stmt, in)
		}
	case *syntax.IfClause:
		for branch := command; branch != nil; branch = branch.Else {
			w.list(branch.Cond, in.unproven())
			in = in.optional()
			w.list(branch.Then, in)
		}
	case *syntax.WhileClause:
		w.list(slices.Concat(command.Cond, command.Do), in.optional())
	case *syntax.ForClause:
		w.list(command.Do, in.optional())
	case *syntax.CaseClause:
		for _, item := range command.Items {
			w.list(item.Stmts, in.optional())
		}
	case *syntax.FuncDecl:
		w.subshell([]*syntax.Stmt{command.Body}, in.optional())
	default:
		w.add([]string{"test"}, in)
	}
}

func isPipe(chain *syntax.BinaryCmd) bool {
	return chain.Op == syntax.Pipe || chain.Op == syntax.PipeAll
}

// chain walks statements joined by &&, || or |. Its tree leans left, and is as deep as it is long.
func (w *walker) chain(chain *syntax.BinaryCmd, in scope) {
	var links []*syntax.BinaryCmd
	var scopes []scope
	for ok := true; ok; chain, ok = chain.X.Cmd.(*syntax.BinaryCmd) {
		links, scopes = append(links, chain), append(scopes, in)
		if chain.Op == syntax.OrStmt || isPipe(chain) && !w.failsPipes {
			in = in.unproven()
		}
		if chain.X.Negated {
			break
		}
	}
	w.statement(links[len(links)-1].X, in)
	for i, link := range slices.Backward(links) {
		in := scopes[i]
		switch {
		case isPipe(link):
			in.Piped = true
			if w.last() != None {
				in.Needs = w.Commands[w.last()].Needs
			}
		case link.Op == syntax.OrStmt || link.X.Negated:
			in = in.optional()
		default:
			in.Needs = w.last()
		}
		w.statement(link.Y, in)
	}
}

func (w *walker) redirect(redirect *syntax.Redirect, in *scope) {
	target := w.word(redirect.Word, in.unproven())
	isErrors := redirect.N != nil && redirect.N.Value != "1"
	switch redirect.Op {
	case syntax.Hdoc, syntax.DashHdoc:
		if redirect.Hdoc != nil {
			in.Input = w.parts(redirect.Hdoc.Parts, nil, in.unproven())
		}
	case syntax.DplOut:
		in.Muted = in.Muted || isErrors && in.Output != ""
	case syntax.RdrOut, syntax.AppOut, syntax.RdrClob, syntax.RdrAll, syntax.AppAll:
		in.Muted = in.Muted || isErrors || redirect.Op == syntax.RdrAll || redirect.Op == syntax.AppAll
		if !isErrors {
			in.Output, in.Appends = Join(w.folder, target), redirect.Op == syntax.AppOut || redirect.Op == syntax.AppAll
		}
	}
}

// assign notes the variables that keep a known value.
func (w *walker) assign(assignments []*syntax.Assign, lasts bool, in scope) {
	for _, assignment := range assignments {
		if assignment.Name == nil || assignment.Value == nil {
			continue
		}
		value := w.word(assignment.Value, in)
		if !lasts || in.Optional || assignment.Append || len(value) > longestPath {
			value = Unknown
		}
		w.variables[assignment.Name.Value] = value
	}
}

func (w *walker) call(call *syntax.CallExpr, in scope) {
	if len(call.Args) == 0 {
		in.Proven = in.Proven && len(call.Assigns) == 1
		w.assign(call.Assigns, true, in)
		return
	}
	w.assign(call.Assigns, false, in.unproven())
	var words []string
	for _, word := range call.Args {
		words = append(words, w.word(word, in.unproven()))
	}
	if !in.Remote {
		in.Text = w.source(call.Args[0].Pos(), call.End())
	}
	w.add(words, in)
}

// add notes a command, or the commands that it has another shell run.
func (w *walker) add(words []string, in scope) {
	w.hasCmdlet = w.hasCmdlet || w.origins == nil && in.depth == 1 && startsAsPowerShell.MatchString(in.Text)
	in.Folder = w.folder
	in.Program, in.Args = unwrap(words)
	asPosix(&in.Command, w.origins != nil)
	if script, isPowerShell := scriptOf(in.Command); script != "" {
		in.Remote, in.Input = in.Remote || in.Program == "ssh", ""
		w.read(script, isPowerShell, in)
		return
	}
	switch in.Program {
	case "cd", "pushd", "popd":
		target := Unknown
		if operands := Operands(in.Args); len(operands) > 0 && !in.Optional {
			target = operands[len(operands)-1]
		}
		w.folder = Join(w.folder, target)
	case "set":
		w.set(in.Args)
	}
	in.Program = cmp.Or(in.Program, ":")
	w.Commands = append(w.Commands, in.Command)
}

// set follows the options that decide what a status proves.
func (w *walker) set(args []string) {
	isOn := false
	for _, arg := range args {
		switch {
		case arg == "pipefail":
			w.failsPipes = isOn
		case strings.HasPrefix(arg, "-") || strings.HasPrefix(arg, "+"):
			if isOn = arg[0] == '-'; strings.Contains(arg, "e") {
				w.stopsOnError = isOn
			}
		}
	}
}
