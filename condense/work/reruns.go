package work

import (
	"slices"
	"strings"

	"condenser/condense/action"
	"condenser/condense/shell"
	"condenser/internal/chat"
)

// reruns is what ran after the call at hand, in a walk from the newest call to the oldest.
type reruns struct {
	// texts holds whole calls, their tools and their commands. scopes holds what each piece of work ran on, by its name.
	texts  map[string]bool
	scopes map[string][]scope
}

// A scope is what a command ran on. The empty target stands for all that is in the folder.
type scope struct {
	folder  string
	targets []string
}

// mostCompared bounds the runs of one name and the targets of one run, so that time stays linear in the history.
const mostCompared = 30

func newReruns() reruns { return reruns{map[string]bool{}, map[string][]scope{}} }

func (l reruns) add(r *run) {
	if !r.hasResult || r.Ending.NeverRan() || r.Ending == chat.Interrupted || r.Ending == chat.Running {
		return
	}
	l.texts[r.subject()], l.texts["tool "+r.Tool] = true, true
	for _, edit := range r.Edits {
		l.texts["edit "+edit.Path] = true
	}
	for _, step := range r.Steps {
		l.scopes[step.Name] = append(lastN(l.scopes[step.Name], mostCompared), r.scopeOf(step))
		l.texts["step "+step.Text+step.Output] = true
	}
}

func (r *run) scopeOf(step action.Step) scope {
	s := scope{folder: shell.Join(r.folder, step.Folder)}
	switch {
	case step.Role == action.Lasts:
	case step.Has("-run", "-k", "-t", "-g", "--grep", "--filter", "--test-name-pattern"), strings.Contains(step.Text, " -run="):
		s.targets = []string{strings.Join(step.Targets, "::") + "::" + step.Text} // a filtered run covers only itself
	default:
		for _, target := range step.Targets[:min(len(step.Targets), mostCompared)] {
			if strings.Trim(target, "0123456789") != "" {
				s.targets = append(s.targets, strings.TrimRight(strings.TrimPrefix(target, "./"), "./"))
			}
		}
	}
	if s.targets == nil {
		s.targets = []string{""}
	}
	return s
}

// covers reports whether each target of another scope is one of these, or a part of one.
func (s scope) covers(other scope) bool {
	if shell.IsAbsolute(s.folder) && shell.IsAbsolute(other.folder) && s.folder != other.folder {
		return false
	}
	for _, target := range other.targets {
		holdsTarget := func(wide string) bool {
			rest, starts := strings.CutPrefix(target, wide)
			return starts && (wide == "" || rest == "" || strings.ContainsAny(rest[:1], "/.:"))
		}
		if !slices.ContainsFunc(s.targets, holdsTarget) {
			return false
		}
	}
	return true
}

// cover reports whether any of the given steps ran again, on the same targets or wider ones.
// One is enough: which of a chain failed is unknown, and a false alarm misleads more than a missing one.
func (l reruns) cover(r *run, steps []int) bool {
	return r.anyOf(steps, func(step action.Step) bool {
		earlier := r.scopeOf(step)
		return step.DoesWork() && slices.ContainsFunc(l.scopes[step.Name], func(later scope) bool { return later.covers(earlier) })
	})
}

// repeat reports whether a call was made again, or each of its commands.
func (l reruns) repeat(r *run) bool {
	missing := r.stepsThat(func(step action.Step) bool { return !l.texts["step "+step.Text+step.Output] })
	return l.texts[r.subject()] || (len(r.Steps) > 0 && missing == nil)
}

// resemble reports whether the tool, or the work of one of some commands, ran again on whatever targets.
func (l reruns) resemble(r *run, steps []int) bool {
	if r.Purpose == chat.Acting {
		return l.texts["tool "+r.Tool]
	}
	return r.anyOf(steps, func(step action.Step) bool { return step.DoesWork() && l.scopes[step.Name] != nil })
}
