// Package shell parses a command line into the commands that it runs, and says what its exit status proves of each.
// It is pure: it runs nothing, and has no locks. Time and stack are bounded on any input.
package shell

import (
	"errors"
	"path"
	"runtime"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// Script is a command line, parsed.
type Script struct {
	// Commands are in the order in which they start.
	Commands []Command
	// Folder is where the line leaves the shell, spelt as a command's is.
	Folder string
	// Unread says that some or all of the line could not be parsed.
	Unread bool
	// hasCmdlet says that a line which was read as Bash holds PowerShell.
	hasCmdlet  bool
	statements int
}

// Command is one run of a program.
type Command struct {
	// Program is a base name, without wrappers such as sudo. A cmdlet goes by its POSIX counterpart.
	Program string
	// Args are unquoted. What only a run could expand starts with "$".
	Args []string
	// Text is the command as it was written, without assignments and redirections. For a remote one it is all of ssh's.
	Text string
	// Folder is where it runs, from where the line began. It is empty before any cd.
	Folder string
	// Input is its here-document, and Output the file to which it prints.
	Input, Output string
	// Appends says that Output keeps what it held, and Muted that the command's errors are not shown.
	Appends, Muted bool
	// Proven says that the line can't succeed unless this command does.
	Proven bool
	// Optional marks a command in a branch or a loop, and Chained one that runs only if the one before it succeeds.
	Optional, Chained bool
	// Piped marks a command that reads another's output, Detached one that the line doesn't wait for, and Remote one on another machine.
	Piped, Detached, Remote bool
}

// Unknown stands for a value that only a run could tell, such as a variable's.
const Unknown = "$_"

const (
	longestLine    = 256 << 10
	longestPath    = 512
	mostStatements = 400
	// deepestScript counts shells within shells, and deepestStack the parser's frames.
	deepestScript, deepestStack = 4, 1000
)

// Parse reads a line as Bash. It reads it as PowerShell if told to, or if only that makes sense of it.
func Parse(line string, isPowerShell bool) Script {
	var script Script
	start := scope{Command: Command{Proven: true}}
	if !isPowerShell {
		script.Folder = script.read(line, false, start)
		isPowerShell = script.hasCmdlet || (script.Unread && powerShellSign.MatchString(line))
	}
	if isPowerShell {
		script = Script{}
		script.Folder = script.read(line, true, start)
	}
	return script
}

// read adds the commands of a line, and returns the folder in which it ends.
func (s *Script) read(line string, isPowerShell bool, in scope) string {
	in.depth++
	if len(line) > longestLine || in.depth > deepestScript {
		s.Unread = true
		return Unknown
	}
	w := walker{Script: s, line: line, folder: in.Folder}
	if isPowerShell {
		line, w.origins = respell(line)
	}
	file, err := syntax.NewParser().Parse(shallowReader{strings.NewReader(line)}, "")
	if err != nil {
		s.Unread = true
		return Unknown
	}
	w.list(file.Stmts, in)
	return w.folder
}

// A shallowReader stops a parser that has recursed too far. The parser's own limit allows megabytes of stack.
type shallowReader struct{ source *strings.Reader }

func (r shallowReader) Read(buffer []byte) (int, error) {
	const bytesBetweenChecks = 128
	var frame [1]uintptr
	if runtime.Callers(deepestStack, frame[:]) > 0 {
		return 0, errors.New("nested too deeply")
	}
	return r.source.Read(buffer[:min(len(buffer), bytesBetweenChecks)])
}

// Join spells a path, given in a folder, from where that folder is spelt. Separators become slashes.
func Join(folder, file string) string {
	file = strings.ReplaceAll(file, `\`, "/")
	switch {
	case len(folder)+len(file) > longestPath:
		return Unknown
	case IsAbsolute(file) || strings.HasPrefix(file, "$"):
		return path.Clean(file)
	case strings.Contains(folder, "$"):
		return folder + "/" + file // cleaning might drop the part that is unknown
	}
	return path.Join(strings.ReplaceAll(folder, `\`, "/"), file)
}

// IsAbsolute reports whether a path starts at a root, a drive or the home folder.
func IsAbsolute(file string) bool {
	return strings.HasPrefix(file, "/") || strings.HasPrefix(file, "~") || HasDrive(file)
}

// HasDrive reports whether a path starts as "C:" does.
func HasDrive(file string) bool {
	return len(file) > 1 && file[1] == ':'
}

// Operands returns the arguments that are neither flags nor the values of the given flags.
func Operands(args []string, valueFlags ...string) []string {
	var operands []string
	for i, arg := range args {
		isValue := i > 0 && slices.Contains(valueFlags, args[i-1])
		if arg != "" && arg[0] != '-' && !isValue {
			operands = append(operands, arg)
		}
	}
	return operands
}
