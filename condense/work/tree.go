package work

import (
	"cmp"
	"path"
	"regexp"
	"slices"
	"strings"

	"condenser/condense/action"
	"condenser/condense/shell"
	"condenser/internal/chat"
)

// tree follows what the calls did to files.
type tree struct {
	paths
	// changed holds the files in the order of their first change, and edits counts the changes that could outdate a check.
	changed []*file
	edits   int
	// writingScripts holds the base names of the agent's own scripts that change files.
	writingScripts map[string]bool
	// hasUntold says that files were changed which no list can name.
	hasUntold bool
}

// A file is what was done to one path.
type file struct {
	// line is how it is listed at the end, once that has been worked out.
	line *Line
	// from is the path that it had before a move.
	path, from string
	// changes are those that were not taken back, and committed counts the oldest of them that git holds.
	changes   []change
	committed int
	isStaged  bool
	// stashed are the changes that git has put aside.
	stashed []change
	// fate is the last thing that happened to the file, such as "deleted", or empty after a write. doubt is the output that leaves that unsure.
	fate, doubt string
	isSure      bool
	first, last *run
	// isNew marks a file that the agent wrote without having seen it, and isCreated one that the host said was not there.
	wasRead, isNew, isCreated bool
}

// A change is an edit that a call made, or may have made.
type change struct {
	action.Edit
	by     *run
	step   action.Step
	doubt  string
	isSure bool
}

// moved is the fate of a path whose file has its line under another.
const moved = "moved"

// mostFilesChecked bounds the files that one command is checked against, so that time stays linear in the history.
const mostFilesChecked = 500

func (f *file) isGone() bool { return f.fate == chat.Deleted || f.fate == moved }

func (r *run) isFailedEdit() bool {
	return r.Purpose == chat.Editing && r.Ending.WentWrong() && r.Ending != chat.Interrupted
}

func (t *tree) add(r *run) {
	r.folder = cmp.Or(r.Action.Folder, t.lastFolder)
	if r.Ending.NeverRan() {
		return
	}
	for _, name := range r.Reads {
		if !r.Ending.WentWrong() {
			t.place(shell.Join(r.Action.Folder, name)).wasRead = true
		}
	}
	for _, edit := range r.Edits {
		// A patch among commands may have been applied before one of them failed.
		if r.Ending != chat.Failed || len(r.Steps) > 1 {
			t.apply(change{Edit: edit, by: r, doubt: firstLine(r.Output), isSure: r.Ending == chat.Succeeded})
		}
	}
	r.edits = t.edits
	for i, step := range r.Steps {
		if !r.results[i].isSkipped {
			t.addStep(r, i, step)
		}
	}
	t.hasUntold = t.hasUntold || r.Unparsed
	t.followFolder(r)
}

func (t *tree) addStep(r *run, i int, step action.Step) {
	ending, complaint := r.results[i].ending, r.results[i].line
	for _, edit := range step.Edits {
		c := change{Edit: edit, by: r, step: step, doubt: complaint, isSure: ending != chat.Returned}
		if !c.isSure && c.doubt == "" && (r.Unread || r.isOwnOutput(i)) {
			c.doubt = firstLine(r.Output)
		}
		// A program that fails has written what it printed, and a script perhaps more.
		outlivesFailure := !step.IsUtility() && (edit.Kind == action.Untold || (step.Output != "" && edit.Path == step.Output))
		isComplainedOf := ending == chat.Returned && edit.Path != "" && strings.Contains(complaint, path.Base(edit.Path))
		if outlivesFailure || (ending != chat.Failed && !isComplainedOf) {
			t.apply(c)
		}
	}
	if step.Role == action.Works && t.writingScripts[step.Name[strings.LastIndexByte(step.Name, ' ')+1:]] {
		t.apply(change{Edit: action.Edit{Kind: action.Untold}, by: r})
	}
	if step.DoesWork() && step.Program != "git" {
		r.edits = t.edits
	}
}

func (t *tree) followFolder(r *run) {
	t.projects[temporaryProject(shell.Join("", cmp.Or(r.shellFolder, r.Action.Folder))+"/")] = true
	switch {
	case r.Purpose == chat.Moving:
		t.lastFolder = ""
	case r.shellFolder != "":
		t.lastFolder = shell.Join("", r.shellFolder)
	case r.EndsIn != "":
		t.lastFolder = shell.Join(r.Action.Folder, r.EndsIn)
	}
}

func (t *tree) apply(c change) {
	c.Path = shell.Join(c.by.Action.Folder, c.Path)
	switch c.Kind {
	case action.Write, action.Modify:
		t.write(t.place(c.Path), c)
	case action.Delete, action.Move:
		t.remove(c)
	case action.Untold:
		t.hasUntold, t.edits = true, t.edits+1
	default:
		t.applyGit(c)
	}
}

// creation matches a result which says that a file was not there before.
var creation = regexp.MustCompile(`(?m)^(?:File created|Created file|A \S+$)`)

func (t *tree) write(f *file, c change) {
	if f.last == nil {
		f.isNew = c.Kind == action.Write && !f.wasRead
		f.isCreated = f.isNew && len(c.by.Edits) == 1 && creation.MatchString(lastBytes(c.by.Output, 400))
		if !f.isNew && c.by.Purpose == chat.Editing {
			t.projects[temporaryProject(f.path)] = true
		}
	}
	if c.Kind == action.Write && c.Hunks != nil {
		t.writingScripts[path.Base(f.path)] = action.WritesFiles(c.Hunks[0].New)
	}
	f.changes = append(f.changes, c)
	t.touch(f, c, "")
}

// touch notes the last thing that happened to a file.
func (t *tree) touch(f *file, c change, fate string) {
	// Clearing away what was never a part of the work outdates no check.
	isCleanup := fate == chat.Deleted && (f.isNew || (f.last == nil && !f.wasRead))
	if !isCleanup && !t.isScratch(f.path) {
		t.edits++
	}
	if f.last == nil {
		f.first, t.changed = c.by, append(t.changed, f)
	}
	// An edit in doubt leaves no doubt that the file was changed before.
	staysChanged := f.isSure && f.fate == "" && fate == ""
	f.last, f.fate, f.isSure, f.doubt = c.by, fate, c.isSure || staysChanged, c.doubt
}

// remove deletes or moves a file, or the changed files in a folder.
func (t *tree) remove(c change) {
	files := t.within(c.Path)
	isDisposable := strings.ContainsAny(c.Path, "*{") || isTemporary(c.Path) || path.Ext(c.Path) == ".log"
	switch {
	case files != nil:
	case !isDisposable:
		files = []*file{t.place(c.Path)}
	case c.Kind == action.Move:
		c.Kind = action.Write
		t.write(t.place(shell.Join(c.by.Action.Folder, c.To)), c)
	}
	for _, f := range files {
		if c.Kind == action.Move {
			t.move(f, c)
		} else if !f.isGone() || !f.isSure {
			t.touch(f, c, chat.Deleted)
		}
		// The removal is the one change left, for git to commit or take back.
		f.changes, f.committed = []change{c}, 0
	}
}

func (t *tree) move(f *file, c change) {
	to := shell.Join(c.by.Action.Folder, c.To)
	if _, below, isInFolder := strings.Cut("/"+f.path, "/"+strings.TrimPrefix(c.Path, "/")+"/"); isInFolder {
		to = shell.Join(to, below)
	} else if folder, isLonger := strings.CutSuffix(f.path, c.Path); isLonger {
		to = shell.Join(folder, to)
	}
	if target := t.place(to); target != f {
		t.touch(f, c, moved)
		t.touch(target, c, "")
		if !f.isNew {
			target.from = cmp.Or(f.from, f.path)
		}
		target.changes, target.committed, target.isNew = f.changes, f.committed, f.isNew
	}
}

// within returns the known file at a path, or else the changed ones below it that are still there.
func (t *tree) within(place string) []*file {
	if f := t.find(place); f != nil {
		return []*file{f}
	}
	var files []*file
	for _, f := range lastN(t.changed, mostFilesChecked) {
		if !f.isGone() && t.isAt(f.path, place) {
			files = append(files, f)
		}
	}
	return files
}

// ChangedUnder reports whether the agent changed a file under a folder.
func (l *Log) ChangedUnder(folder string) bool {
	folder = shell.Join("", folder)
	inside := "/" + strings.TrimLeft(folder, "./") + "/"
	return slices.ContainsFunc(l.tree.changed, func(f *file) bool {
		return holds(folder, f.path) || (shell.IsAbsolute(f.path) && strings.Contains(f.path, inside))
	})
}
