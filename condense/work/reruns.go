package work

import (
	"slices"
	"strings"

	"condenser/condense/action"
	"condenser/condense/shell"
	"condenser/internal/chat"
)

// working are the roles of the commands that do real work.
var working = []action.Role{action.Works, action.Checks, action.Lasts}

// reruns is what ran after the call at hand, in a walk from the newest call to the oldest. Its zero value is empty.
type reruns struct {
	// lines holds whole calls, commands each of their commands, and names the work in those, whatever its targets.
	lines, commands, names map[string]bool
	targets                map[target]bool
}

// A target is what some work ran on. An empty path is all that is in the folder.
type target struct{ name, folder, path string }

// anyFolder matches a run whose folder is not known.
const anyFolder = "*"

func (l *reruns) add(r *run) {
	if l.lines == nil {
		l.lines, l.commands, l.names, l.targets = map[string]bool{}, map[string]bool{}, map[string]bool{}, map[target]bool{}
	}
	if !r.hasResult || r.Ending.NeverRan() || r.Ending == chat.Interrupted || r.Ending == chat.Running {
		return
	}
	l.lines[r.subject()], l.names[r.Tool] = true, true
	for _, edit := range r.Edits {
		l.lines["edit "+edit.Path] = true
	}
	for i, step := range r.Steps {
		l.commands[step.Text+step.Output] = l.commands[step.Text+step.Output] || !r.results[i].isSkipped
	}
	for _, i := range r.stepsThat(working...) {
		step := r.Steps[i]
		l.names[step.Name] = true
		for _, path := range pathsOf(step) {
			l.targets[target{step.Name, r.folderOf(step), path}], l.targets[target{step.Name, anyFolder, path}] = true, true
		}
	}
}

// filters narrow a run to some of its tests.
var filters = []string{"-run", "-k", "-t", "-g", "--grep", "--filter", "--test-name-pattern"}

// pathsOf returns what a command ran on. A run with a filter covers only one with the same arguments.
func pathsOf(step action.Step) []string {
	if slices.ContainsFunc(step.Args, func(arg string) bool { return slices.Contains(filters, strings.Split(arg, "=")[0]) }) {
		return []string{strings.Join(step.Targets, "::")}
	}
	var paths []string
	for _, path := range step.Targets {
		if strings.Trim(path, "0123456789") != "" {
			paths = append(paths, strings.TrimRight(strings.TrimPrefix(path, "./"), "./"))
		}
	}
	if paths == nil {
		return []string{""}
	}
	return paths
}

func (r *run) folderOf(step action.Step) string {
	if folder := shell.Join(r.folder, step.Folder); shell.IsAbsolute(folder) {
		return folder
	}
	return ""
}

// settle reports whether one of some commands ran again, on the same targets or on folders that hold them.
// One is enough: which of a chain failed is unknown, and a false alarm misleads more than a missing one.
func (l *reruns) settle(r *run, steps []int) bool {
	return slices.ContainsFunc(steps, func(i int) bool {
		step, folders := r.Steps[i], []string{anyFolder}
		if folder := r.folderOf(step); folder != "" {
			folders = []string{folder, ""}
		}
		return !slices.ContainsFunc(pathsOf(step), func(path string) bool { return !l.cover(step.Name, folders, path) })
	})
}

func (l *reruns) cover(name string, folders []string, path string) bool {
	const longestFolder = 512
	for end := range len(path) + 1 {
		isWhole := end == 0 || end == len(path) || end < longestFolder && strings.IndexByte("/.:", path[end]) >= 0
		if isWhole && slices.ContainsFunc(folders, func(folder string) bool { return l.targets[target{name, folder, path[:end]}] }) {
			return true
		}
	}
	return false
}

// repeat reports whether a call was made again, or each of its commands.
func (l *reruns) repeat(r *run) bool {
	isMissing := func(step action.Step) bool { return !l.commands[step.Text+step.Output] }
	return l.lines[r.subject()] || len(r.Steps) > 0 && !slices.ContainsFunc(r.Steps, isMissing)
}

// resemble reports whether the program of one of some commands ran again, on whatever targets.
func (l *reruns) resemble(r *run, steps []int) bool {
	return slices.ContainsFunc(steps, func(i int) bool { return l.names[r.Steps[i].Name] }) || r.Purpose == chat.Acting && l.names[r.Tool]
}
