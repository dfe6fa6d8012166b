package shell

import (
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// A walker turns the syntax tree of one shell's line into commands.
type walker struct {
	*Script
	line string
	// origins holds, for PowerShell, the place in line of each byte that was parsed.
	origins []int
	folder  string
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

// list walks statements that follow each other. The status is that of the last one, or of one that set -e stops at.
func (w *walker) list(statements []*syntax.Stmt, in scope) {
	for i, statement := range statements {
		chain, isChain := statement.Cmd.(*syntax.BinaryCmd)
		isExempt := isChain && (chain.Op == syntax.AndStmt || chain.Op == syntax.OrStmt)
		if i == len(statements)-1 || (w.stopsOnError && !isExempt) {
			w.statement(statement, in)
		} else {
			w.statement(statement, in.unproven())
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
	w.statements++
	if w.statements > mostStatements {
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
		w.assign(command.Args, in.unproven())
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
	default:
		w.branches(command, in.optional())
		w.add([]string{"test"}, in)
	}
}

// branches walks the statements of a condition, a loop or a function, any of which may not run.
func (w *walker) branches(command syntax.Command, in scope) {
	syntax.Walk(command, func(node syntax.Node) bool {
		switch node := node.(type) {
		case *syntax.Stmt:
			w.statement(node, in)
		case *syntax.IfClause, *syntax.WhileClause, *syntax.ForClause, *syntax.CaseClause, *syntax.CaseItem, *syntax.FuncDecl:
			return w.statements <= mostStatements
		}
		return false
	})
}

// chain walks two statements joined by &&, || or |.
func (w *walker) chain(chain *syntax.BinaryCmd, in scope) {
	switch chain.Op {
	case syntax.AndStmt:
		w.statement(chain.X, in)
		in.Chained, in.Optional = true, in.Optional || chain.X.Negated
		w.statement(chain.Y, in)
	case syntax.OrStmt:
		w.statement(chain.X, in.unproven())
		w.statement(chain.Y, in.optional())
	default:
		first := in
		first.Proven = in.Proven && w.failsPipes
		w.statement(chain.X, first)
		in.Piped = true
		w.statement(chain.Y, in)
	}
}

func (w *walker) redirect(redirect *syntax.Redirect, in *scope) {
	target := w.word(redirect.Word, in.unproven())
	isOfErrors := redirect.N != nil && redirect.N.Value != "1"
	switch redirect.Op {
	case syntax.Hdoc, syntax.DashHdoc:
		if redirect.Hdoc != nil {
			in.Input = w.parts(redirect.Hdoc.Parts, nil, in.unproven())
		}
	case syntax.DplOut:
		in.Muted = in.Muted || (isOfErrors && in.Output != "")
	case syntax.RdrAll, syntax.AppAll:
		in.Output, in.Appends, in.Muted = Join(w.folder, target), redirect.Op == syntax.AppAll, true
	case syntax.RdrOut, syntax.AppOut, syntax.RdrClob:
		if isOfErrors {
			in.Muted = true
		} else {
			in.Output, in.Appends = Join(w.folder, target), redirect.Op == syntax.AppOut
		}
	}
}

// assign adds the commands whose output is assigned to variables.
func (w *walker) assign(assignments []*syntax.Assign, in scope) {
	for _, assignment := range assignments {
		if assignment.Value != nil {
			w.word(assignment.Value, in)
		}
	}
}

func (w *walker) call(call *syntax.CallExpr, in scope) {
	if len(call.Args) == 0 {
		in.Proven = in.Proven && len(call.Assigns) == 1
		w.assign(call.Assigns, in)
		return
	}
	w.assign(call.Assigns, in.unproven())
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
	if in.depth == 1 && startsAsPowerShell.MatchString(in.Text) {
		w.hasCmdlet = true
	}
	in.Folder = w.folder
	in.Program, in.Args = unwrap(words)
	if w.origins != nil {
		asPosix(&in.Command)
	}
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
		options := " " + strings.Join(in.Args, " ")
		w.stopsOnError = (w.stopsOnError || strings.Contains(options, " -e")) && !strings.Contains(options, " +e")
		w.failsPipes = (w.failsPipes || strings.Contains(options, "pipefail")) && !strings.Contains(options, "+o pipefail")
	case "":
		in.Program = ":"
	}
	w.Commands = append(w.Commands, in.Command)
}
