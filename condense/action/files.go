package action

import (
	"cmp"
	"path"
	"regexp"
	"slices"
	"strings"

	"condenser/condense/shell"
)

// This file knows what commands do to files.

var (
	// scriptedWrite is how a script in Python, JavaScript or PowerShell changes files.
	scriptedWrite = regexp.MustCompile(`open\([^)\n]*['"][wa]\+?b?['"]|write_text\(|writeFile(?:Sync)?\(|::WriteAll|\b(?:os\.(?:remove|rename)|shutil\.\w+|unlink(?:Sync)?)\(`)
	substitution  = regexp.MustCompile(`^s/([^/\\^$*[&]+)/([^/\\&]*)/g?$`)
)

// WritesFiles reports whether a script's source changes files. Which ones, only a run could tell.
func WritesFiles(source string) bool { return scriptedWrite.MatchString(source) }

func (s *Step) edits() []Edit {
	if s.Remote {
		return nil
	}
	var edits []Edit
	files := s.files()
	switch {
	case s.Program == "tee":
		edits = s.printedTo(files, s.hasLetter("a"))
	case s.editsInPlace():
		edits = each(Modify, files)
		if parts := substitution.FindStringSubmatch(append(s.Targets, "")[0]); parts != nil && len(edits) == 1 {
			edits[0].Hunks = []Hunk{{parts[1], parts[2]}}
		}
	case s.Program == "curl" || s.Program == "wget":
		if at := slices.IndexFunc(s.Args, func(arg string) bool { return arg == "-o" || arg == "-O" && s.Program == "wget" }); at >= 0 && at+1 < len(s.Args) && s.Args[at+1] != "-" {
			edits = s.printedTo([]string{shell.Join(s.Folder, s.Args[at+1])}, false)
		}
	case s.has("--cached", "--dry-run", "--check"):
	case s.Name == "rm", s.Name == "git rm":
		edits = each(Delete, files)
	case s.Name == "mv", s.Name == "git mv", s.Name == "cp":
		edits = s.transfers(files)
	case s.Program == "git":
		edits = s.gitEdits(files)
	case s.Program == "patch", s.has("--write", "--fix", "-delete"), s.Program == "find" && s.has("-i", "rm"),
		(s.Role == Works || strings.HasPrefix(s.Text, "[")) && WritesFiles(s.Text+s.Input):
		edits = []Edit{{Kind: Untold}}
	}
	if s.Output != "" {
		edits = append(edits, s.printedTo([]string{s.Output}, s.Appends)...)
	}
	for i, edit := range edits {
		if edit.Kind < Untold && (strings.Contains(edit.Path+edit.To, "$") || edit.Kind != Delete && strings.ContainsAny(edit.Path, "*{")) {
			edits[i] = Edit{Kind: Untold}
		}
	}
	return edits
}

func (s *Step) editsInPlace() bool {
	return (s.Program == "sed" || s.Program == "perl") && (s.hasLetter("i") || s.has("--in-place"))
}

// files returns the operands as paths, without the script of sed or perl.
func (s *Step) files() []string {
	operands := shell.Operands(s.Args)
	switch {
	case s.Program == "git":
		operands = s.Targets
	case s.Program == "sed" && s.has("-e"):
		operands = shell.Operands(s.Args, "-e")
	case s.Program == "sed", s.Program == "perl":
		operands = operands[min(1, len(operands)):]
	}
	var files []string
	for _, operand := range operands {
		files = append(files, shell.Join(s.Folder, operand))
	}
	return files
}

func each(kind Kind, files []string) []Edit {
	var edits []Edit
	for _, file := range files {
		edits = append(edits, Edit{Kind: kind, Path: file})
	}
	return edits
}

// printedTo returns the edits of the files that take a command's output. Devices and logs are no part of the work.
func (s *Step) printedTo(files []string, appends bool) []Edit {
	edits := each(Write, slices.DeleteFunc(files, func(file string) bool {
		return strings.HasPrefix(file, "/dev/") || path.Ext(file) == ".log" || slices.Contains([]string{"$null", "nul"}, strings.ToLower(path.Base(file)))
	}))
	text := ""
	switch {
	case s.Program == "echo":
		text = strings.Join(s.Targets, " ")
	case s.Program == "tee", s.Program == "cat" && len(s.Targets) == 0:
		text = s.Input
	}
	for i := range edits {
		if appends {
			edits[i].Kind = Modify
		}
		if i == 0 && !strings.Contains(text, shell.Unknown) && (text != "" || appends) {
			edits[i].Hunks = []Hunk{{New: text}}
		}
	}
	return edits
}

// transfers reads mv and cp.
func (s *Step) transfers(files []string) []Edit {
	if len(files) < 2 || s.has("-t") {
		return []Edit{{Kind: Untold}}
	}
	var edits []Edit
	target := files[len(files)-1]
	for _, file := range files[:len(files)-1] {
		to := target
		if len(files) > 2 || strings.HasSuffix(s.Args[len(s.Args)-1], "/") || isFile(file) && !isFile(target) {
			to = path.Join(target, path.Base(file))
		}
		if s.Name == "cp" {
			edits = append(edits, Edit{Kind: Write, Path: to})
		} else {
			edits = append(edits, Edit{Kind: Move, Path: file, To: to})
		}
	}
	return edits
}

// gitEdits reads what git records or takes back. An edit without a path is of the whole repository.
func (s *Step) gitEdits(files []string) []Edit {
	first := append(s.Targets, "")[0]
	orAll := func(kind Kind, files []string) []Edit {
		if len(files) == 0 {
			return []Edit{{Kind: kind}}
		}
		return each(kind, files)
	}
	switch verb := strings.TrimPrefix(s.Name, "git "); {
	case s.has("-p", "--patch", "-n", "--abort") && verb != "commit":
	case verb == "add":
		return orAll(Stage, files)
	case verb == "commit" && (s.hasLetter("a") || s.has("--all") || s.has("--")):
		return []Edit{{Kind: Stage}, {Kind: Commit}}
	case verb == "commit":
		return append(each(Stage, files), Edit{Kind: Commit})
	case verb == "reset" && s.has("--hard") && cmp.Or(first, "HEAD") == "HEAD", verb == "checkout" && s.has("-f") && first == "":
		return orAll(Reset, nil)
	case verb == "reset" && s.has("--hard"):
		return []Edit{{Kind: Reset}, {Kind: Rewind}}
	case verb == "revert":
		return orAll(Rewind, nil)
	case verb == "restore" && (!s.has("--staged", "-S") || s.has("--worktree", "-W")):
		return each(Restore, files)
	case verb == "checkout" && !s.has("-b", "-B", "--ours", "--theirs"):
		return s.checkouts(files)
	case verb == "stash" && (first == "pop" || first == "apply"):
		return orAll(Unstash, nil)
	case verb == "stash" && first == "push":
		return orAll(Stash, files[1:])
	case verb == "stash" && (first == "" || first == "save" || s.has("--")):
		return orAll(Stash, nil)
	case verb == "clean":
		return orAll(Clean, files)
	case verb == "apply", verb == "am":
		return orAll(Untold, nil)
	}
	return nil
}

// checkouts takes a lone operand for a path. If it is a branch, no file has that name, and nothing comes of it.
func (s *Step) checkouts(files []string) []Edit {
	switch at := slices.Index(s.Args, "--"); {
	case len(files) < 2, at == 1, at < 0 && isFile(files[0]):
		return each(Restore, files)
	case s.Targets[0] == "HEAD":
		return each(Reset, files[1:])
	}
	return append(each(Reset, files[1:]), each(Rewind, files[1:])...)
}
