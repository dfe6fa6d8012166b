package action

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"condenser/condense/shell"
)

var (
	// scriptedWrite is how a script in Python, JavaScript or PowerShell changes files.
	scriptedWrite = regexp.MustCompile(`open\([^)\n]*['"][wa]\+?b?['"]|write_text\(|writeFile(?:Sync)?\(|::WriteAll|\b(?:os\.(?:remove|rename)|shutil\.\w+|unlink(?:Sync)?)\(`)
	inPlaceFlag   = regexp.MustCompile(`^-[a-zE\d]*i|^--in-place`)
	substitution  = regexp.MustCompile(`^s/([^/\\^$*[&]+)/([^/\\&]*)/g?$`)
	allFlag       = regexp.MustCompile(`^-[a-z]*a[a-z]*$|^--all$|^--$`)
	// sink is a device or a log, which is no part of the work.
	sink = regexp.MustCompile(`(?i)^/dev/|\.log$|(?:^|/)(?:nul|\$null)$`)
)

// WritesFiles reports whether a script's source changes files. Which ones, only a run could tell.
func WritesFiles(source string) bool { return scriptedWrite.MatchString(source) }

// reads returns the files that a command prints.
func (s Step) reads() []string {
	if s.Role != Views || s.Remote || s.editsInPlace() {
		return nil
	}
	return slices.DeleteFunc(s.files(), func(file string) bool { return !isFile(file) })
}

// isFile tells a file from a folder, or from the value of a flag.
func isFile(word string) bool {
	return !strings.ContainsAny(word, "*$<>{},^|\n") && (len(path.Ext(word)) > 1 || strings.HasSuffix(word, "file"))
}

// edits returns what a command does to files.
func (s Step) edits() []Edit {
	if s.Remote {
		return nil
	}
	edits := s.ownEdits(s.files())
	if s.Output != "" {
		edits = append(edits, s.printedTo([]string{s.Output}, s.Appends)...)
	}
	for i, edit := range edits {
		isPattern := strings.ContainsAny(edit.Path, "*{")
		isUnknown := strings.Contains(edit.Path+edit.To, "$")
		switch edit.Kind {
		case Write, Modify, Move, Delete:
			if isUnknown || (isPattern && edit.Kind != Delete) {
				edits[i] = Edit{Kind: Untold}
			}
		}
	}
	return edits
}

// ownEdits leaves out the file to which the shell sends a command's output.
func (s Step) ownEdits(files []string) []Edit {
	isScript := s.Role == Works || strings.HasPrefix(s.Text, "[")
	switch {
	case s.Has("--cached", "--dry-run", "--check"):
		return nil
	case s.Program == "tee":
		return s.printedTo(files, s.Has("-a", "--append"))
	case s.editsInPlace():
		edits := each(Modify, files)
		if parts := substitution.FindStringSubmatch(s.firstTarget()); parts != nil && len(edits) == 1 {
			edits[0].Hunks = []Hunk{{parts[1], parts[2]}}
		}
		return edits
	case s.Name == "rm", s.Name == "git rm":
		return each(Delete, files)
	case s.Name == "mv", s.Name == "git mv", s.Name == "cp":
		return s.transfers(files)
	case s.Program == "git":
		return s.gitEdits(files)
	case s.Program == "patch", s.Has("--write", "--fix", "-delete"), s.Program == "find" && s.Has("-i", "rm"),
		isScript && WritesFiles(s.Text+s.Input):
		return []Edit{{Kind: Untold}}
	}
	return nil
}

func (s Step) editsInPlace() bool {
	return (s.Program == "sed" || s.Program == "perl") && slices.ContainsFunc(s.Args, inPlaceFlag.MatchString)
}

// files returns the operands as paths, without the script of sed or perl.
func (s Step) files() []string {
	operands := shell.Operands(s.Args)
	switch {
	case s.Program == "git":
		operands = s.Targets
	case s.Program == "sed" && s.Has("-e"):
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

// printedTo returns the edits of the files that take a command's output.
func (s Step) printedTo(files []string, appends bool) []Edit {
	kind, text := Write, ""
	if appends {
		kind = Modify
	}
	switch {
	case s.Program == "echo":
		text = strings.Join(s.Targets, " ")
	case s.Program == "tee", s.Program == "cat" && len(s.Targets) == 0:
		text = s.Input
	}
	edits := each(kind, slices.DeleteFunc(files, sink.MatchString))
	if len(edits) == 1 && text != "" && !strings.Contains(text, shell.Unknown) {
		edits[0].Hunks = []Hunk{{New: text}}
	}
	return edits
}

// transfers reads mv and cp.
func (s Step) transfers(files []string) []Edit {
	if len(files) < 2 || s.Has("-t") {
		return []Edit{{Kind: Untold}}
	}
	var edits []Edit
	target := files[len(files)-1]
	isFolder := len(files) > 2 || strings.HasSuffix(s.Args[len(s.Args)-1], "/") || (isFile(files[0]) && !isFile(target))
	for _, file := range files[:len(files)-1] {
		to := target
		if isFolder {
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

// gitEdits reads what git records or takes back. An operand that is a branch names no file, so nothing comes of it.
func (s Step) gitEdits(files []string) []Edit {
	all, first := []string{""}, s.firstTarget()
	filesOrAll := files
	if files == nil {
		filesOrAll = all
	}
	switch verb := strings.TrimPrefix(s.Name, "git "); {
	case verb == "commit" && slices.ContainsFunc(s.Args, allFlag.MatchString):
		return []Edit{{Kind: Stage}, {Kind: Commit}}
	case verb == "commit":
		return append(each(Stage, files), Edit{Kind: Commit})
	case s.Has("-p", "--patch", "-n", "--abort", "-b", "-B", "--ours", "--theirs"):
	case verb == "add":
		return each(Stage, filesOrAll)
	case verb == "reset" && s.Has("--hard") && (first == "" || first == "HEAD"):
		return each(Discard, all)
	case verb == "reset" && s.Has("--hard"):
		return []Edit{{Kind: Discard}, {Kind: Rewind}}
	case verb == "revert":
		return each(Rewind, all)
	case verb == "checkout" && s.Has("-f"):
		return each(Discard, all)
	case verb == "checkout" && len(files) > 1 && s.Args[1] != "--" && first != "HEAD" && !isFile(first):
		return append(each(Discard, files), each(Rewind, files)...)
	case verb == "checkout", verb == "restore" && (!s.Has("--staged", "-S") || s.Has("--worktree", "-W")):
		return each(Discard, files)
	case verb == "stash" && (first == "pop" || first == "apply"):
		return each(Unstash, all)
	case verb == "stash" && first == "push" && len(files) > 1:
		return each(Stash, files[1:])
	case verb == "stash" && s.Has("--"):
		return each(Stash, files)
	case verb == "stash" && (first == "" || first == "push" || first == "save"):
		return each(Stash, all)
	case verb == "clean":
		return each(Clean, filesOrAll)
	case verb == "apply", verb == "am":
		return each(Untold, all)
	}
	return nil
}
