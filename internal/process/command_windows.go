package process

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"syscall"

	"golang.org/x/sys/windows"
)

// Command is exec.CommandContext for a program that the user installed, such as an agent, which on Windows is often a batch file.
// cmd.exe would read its arguments as commands and variables. It also takes no line break and at most 8,191 characters,
// so where the file is npm's shim, the program behind it is started in its place.
func Command(ctx context.Context, program string, args ...string) *exec.Cmd {
	command := exec.CommandContext(ctx, program, args...)
	batch := command.Path
	if command.Err != nil || !slices.Contains([]string{".cmd", ".bat"}, strings.ToLower(filepath.Ext(batch))) {
		return command
	}
	if target := behindShim(batch); target != nil {
		return exec.CommandContext(ctx, target[0], append(target[1:], args...)...)
	}
	system, err := windows.GetSystemDirectory()
	command.Path, command.Err = filepath.Join(system, "cmd.exe"), err
	words := []string{quoteForBatch(filepath.Clean(batch))}
	for _, arg := range args {
		if strings.ContainsAny(arg, "\r\n") {
			command.Err = fmt.Errorf("%s is a batch file, which can't take an argument with a line break: put the text on one line, or pipe it in", batch)
		}
		if !plainArgument.MatchString(arg) {
			arg = quoteForBatch(arg)
		}
		words = append(words, arg)
	}
	command.SysProcAttr = &syscall.SysProcAttr{CmdLine: `cmd.exe /e:on /v:off /d /s /c "` + strings.Join(words, " ") + `"`}
	return command
}

var (
	// shimLine is the last line of npm's shim: an interpreter with its flags, if there is one, and then the package's file.
	shimLine        = regexp.MustCompile(`(?m)(?:^|& "%_prog%" ([-\w= ]*))"%dp0%\\([^"%]+)" +%\*\s*\z`)
	shimInterpreter = regexp.MustCompile(`SET "_prog=(\w+)"`)
	plainArgument   = regexp.MustCompile(`^[\w./:@+-]+$`)
	// beforeQuote is a quote, or the end where one will follow, with the backslashes that would escape it.
	beforeQuote = regexp.MustCompile(`(\\*)("|\z)`)
)

// behindShim returns the command that one of npm's shims runs. It is nil for any other file, and for a shim that sets variables.
func behindShim(batch string) []string {
	data, _ := os.ReadFile(batch)
	text, folder := string(data), filepath.Dir(batch)
	line := shimLine.FindStringSubmatch(text)
	if line == nil || !strings.HasPrefix(text, "@ECHO off\r\nGOTO start\r\n") || strings.Contains(text, "@SET ") {
		return nil
	}
	command := []string{filepath.Join(folder, line[2])}
	if interpreter := shimInterpreter.FindStringSubmatch(text); interpreter != nil {
		program, err := exec.LookPath(filepath.Join(folder, interpreter[1]+".exe"))
		if err != nil {
			program, _ = exec.LookPath(interpreter[1])
		}
		command = slices.Concat([]string{program}, strings.Fields(line[1]), command)
	}
	if !strings.EqualFold(filepath.Ext(command[0]), ".exe") {
		return nil
	}
	return command
}

// quoteForBatch keeps an argument within quotes for cmd.exe, however often that reads it. Each % is left outside them,
// so that what lies between two is a quoted text, and the name of no variable.
func quoteForBatch(arg string) string {
	parts := strings.Split(arg, "%")
	for i, part := range parts {
		parts[i] = `"` + beforeQuote.ReplaceAllString(part, "$1$1$2$2") + `"`
	}
	return strings.Join(parts, "%")
}
