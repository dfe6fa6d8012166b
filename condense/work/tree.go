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

// tree follows what the calls did to files. Its zero value is empty.
type tree struct {
	paths
	// changed holds the files in the order of their first change, and edits counts the changes that could outdate a check.
	changed []*file
	edits   int
	// lastFolder is the last one that was named. Not every agent's shell stays there.
	lastFolder string
	// workFolders are those that the host or an edit shows to be no scratch, though they may be temporary.
	workFolders map[string]bool
	// writingScripts holds the base names of the agent's own scripts that change files.
	writingScripts map[string]bool
	// hasUntold says that files were changed which no list can name.
	hasUntold bool
}

// A file is what was done to one path.
type file struct {
	path string
	// from is the path that it had before a move.
	from string
	// changes are those that were not taken back. The first staged of them are in git's index, and the first committed in its history.
	changes, stashed  []change
	staged, committed int
	// fate is the last thing that befell the file, if that was no write, and last the call that last touched it.
	fate        string
	first, last *run
	isSure      bool
	// isNew marks a file that the agent wrote without having seen it, and isCreated one that the host said was not there.
	wasRead, isNew, isCreated bool
	// isFateCommitted marks a deletion or a move that a reset leaves as it is.
	isFateCommitted bool
}

// A change is one write to a file.
type change struct {
	action.Edit
	by *run
	// command is the step that made it, if a shell did.
	command string
	isSure  bool
}

func (t *tree) add(r *run) {
	if t.workFolders == nil {
		t.writingScripts, t.workFolders = map[string]bool{}, map[string]bool{}
	}
	r.folder = cmp.Or(r.Action.Folder, t.lastFolder)
	if r.Ending.NeverRan() {
		return
	}
	for _, name := range r.Reads {
		if !r.Ending.WentWrong() {
			t.place(shell.Join(r.Action.Folder, name), t.lastFolder).wasRead = true
		}
	}
	for _, edit := range r.Edits {
		// A patch among commands may have been applied before one of them failed.
		if r.Ending != chat.Failed || len(r.Steps) > 1 {
			t.apply(change{Edit: edit, by: r, isSure: r.Ending == chat.Succeeded}, "")
		}
	}
	r.edits = t.edits
	for i, step := range r.Steps {
		if step.Role == action.Works && t.writingScripts[step.Name[strings.LastIndexByte(step.Name, ' ')+1:]] {
			t.apply(change{Edit: action.Edit{Kind: action.Untold}, by: r}, "")
		}
		for _, edit := range step.Edits {
			// A program that fails has written what it printed, and a script perhaps more.
			outlivesFailure := step.Role > action.Views && (edit.Kind == action.Untold || edit.Writes() && edit.Path == step.Output)
			if result := r.results[i]; !result.isSkipped && (result.ending != chat.Failed || outlivesFailure) {
				t.apply(change{Edit: edit, by: r, command: step.Text, isSure: result.ending != chat.Returned}, step.Folder)
			}
		}
		if step.Role == action.Checks || step.Role == action.Works && step.Program != "git" {
			r.edits = t.edits
		}
	}
	t.hasUntold = t.hasUntold || r.Unparsed
	t.followFolder(r)
}

func (t *tree) followFolder(r *run) {
	if stated := cmp.Or(r.shellFolder, r.Action.Folder); stated != "" {
		t.markWork(shell.Join("", stated) + "/")
	}
	switch {
	case r.Purpose == chat.Moving:
		t.lastFolder = ""
	case r.shellFolder != "":
		t.lastFolder = shell.Join("", r.shellFolder)
	case r.EndsIn != "":
		t.lastFolder = shell.Join(r.Action.Folder, r.EndsIn)
	}
}

func (t *tree) apply(c change, stepFolder string) {
	if c.Path != "" {
		c.Path = shell.Join(c.by.Action.Folder, c.Path)
	}
	switch c.Kind {
	case action.Write, action.Modify:
		t.write(t.place(c.Path, t.lastFolder), c)
	case action.Delete, action.Move:
		t.remove(c)
	case action.Untold:
		t.hasUntold, t.edits = true, t.edits+1
	default:
		t.applyGit(c, shell.Join(c.by.Action.Folder, stepFolder))
	}
}

var (
	// creation is a host's word that a file was not there before.
	creation    = regexp.MustCompile(`(?m)^(?:File created|Created file|A \S+$)`)
	scriptKinds = []string{".py", ".js", ".mjs", ".cjs", ".ts", ".sh", ".ps1"}
)

func (t *tree) write(f *file, c change) {
	if f.last == nil {
		f.isNew = c.Kind == action.Write && !f.wasRead
		f.isCreated = f.isNew && len(c.by.Edits) == 1 && creation.MatchString(lastBytes(c.by.Output, 400))
		if !f.isNew && c.command == "" {
			t.markWork(f.path)
		}
	}
	t.touch(f, c, "")
	if c.Kind == action.Write && c.Hunks != nil && slices.Contains(scriptKinds, path.Ext(f.path)) {
		t.writingScripts[path.Base(f.path)] = action.WritesFiles(c.Hunks[0].New)
	}
	if last := len(f.changes) - 1; last >= f.staged && c.isSure && c.reverses(f.changes[last]) {
		if f.changes = f.changes[:last]; last == 0 {
			f.fate = "changed, and then changed back"
		}
	} else {
		f.changes = append(f.changes, c)
	}
	if !t.isScratch(f) {
		t.edits++
	}
}

func (c change) reverses(earlier change) bool {
	return len(c.Hunks) == 1 && len(earlier.Hunks) == 1 && c.Hunks[0].Old != "" && c.Hunks[0] == action.Hunk{Old: earlier.Hunks[0].New, New: earlier.Hunks[0].Old}
}

func (t *tree) touch(f *file, c change, fate string) {
	if f.last == nil {
		f.first, t.changed = c.by, append(t.changed, f)
	}
	// An edit in doubt leaves no doubt that the file was changed before.
	f.isSure = c.isSure || fate == "" && f.fate == "" && f.isSure
	f.last, f.fate = c.by, fate
}

// remove deletes or moves a file, or the changed files in a folder.
func (t *tree) remove(c change) {
	files := t.within(c.Path)
	if files == nil && !strings.ContainsAny(c.Path, "*{") && !isTemporary(c.Path) && path.Ext(c.Path) != ".log" {
		files = []*file{t.place(c.Path, t.lastFolder)}
	}
	for _, f := range files {
		if !f.isNew && !t.isScratch(f) && (f.wasRead || f.last != nil || c.Kind == action.Move) {
			t.edits++
		}
		if c.Kind == action.Move {
			t.move(f, c)
		} else if !f.isGone() || !f.isSure {
			t.touch(f, c, chat.Deleted)
		}
		f.changes, f.staged, f.committed = nil, 0, 0
	}
	if files == nil && c.Kind == action.Move {
		t.write(t.place(shell.Join(c.by.Action.Folder, c.To), t.lastFolder), change{by: c.by, command: c.command, isSure: c.isSure})
	}
}

func (t *tree) move(f *file, c change) {
	to := shell.Join(c.by.Action.Folder, c.To)
	if _, below, isInFolder := strings.Cut("/"+f.path, "/"+strings.TrimPrefix(c.Path, "/")+"/"); isInFolder {
		to = shell.Join(to, below)
	} else if folder, isLonger := strings.CutSuffix(f.path, c.Path); isLonger {
		to = shell.Join(folder, to)
	}
	if target := t.place(to, t.lastFolder); target != f {
		t.touch(f, c, moved)
		t.touch(target, c, "")
		if !f.isNew {
			target.from = cmp.Or(f.from, f.path)
		}
		target.changes, target.staged, target.committed, target.isNew = f.changes, f.staged, f.committed, f.isNew
	}
}

// moved is the fate of a path whose file has its line under another.
const moved = "moved"

func (f *file) isGone() bool { return f.fate == chat.Deleted || f.fate == moved }

// mostSwept bounds the files that one command is checked against, so that time stays linear in the history.
const mostSwept = 500

func (t *tree) recent() []*file { return t.changed[max(0, len(t.changed)-mostSwept):] }

// within returns the known file at a path, or else the changed ones below it that are still there.
func (t *tree) within(place string) []*file {
	if f := t.find(place, t.lastFolder); f != nil && (f.last != nil || f.wasRead) {
		return []*file{f}
	}
	var files []*file
	for _, f := range t.recent() {
		if !f.isGone() && t.isAt(place, t.lastFolder, f.path) {
			files = append(files, f)
		}
	}
	return files
}

// withdraw takes back the edits of a call that turns out to have failed.
func (t *tree) withdraw(r *run) {
	for _, f := range t.recent() {
		if f.last == r && len(f.changes) > f.staged {
			f.changes = f.changes[:len(f.changes)-1]
		}
	}
}

// markWork notes that the temporary folder around a path holds a project.
func (t *tree) markWork(file string) { t.workFolders[temporaryProject(file)] = true }

func (t *tree) isScratch(f *file) bool {
	project := temporaryProject(f.path)
	return isTemporary(f.path) && f.from == "" && (project == "" || !t.workFolders[project])
}

func (t *tree) changedUnder(folder string) bool {
	folder = shell.Join("", folder)
	return slices.ContainsFunc(t.changed, func(f *file) bool {
		return holds(folder, f.path) || shell.IsAbsolute(f.path) && strings.Contains(f.path, "/"+strings.TrimLeft(folder, "./")+"/")
	})
}
