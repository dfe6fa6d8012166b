package work

import (
	"slices"
	"strings"

	"condenser/condense/action"
	"condenser/condense/shell"
)

// applyGit follows a command of git's that records changes or takes them back. It runs in folder, if that is named.
func (t *tree) applyGit(c change, folder string) {
	isWhole := c.Path == "" || c.Path == "." || c.Path == folder || strings.Contains(c.Path, "$")
	if !isWhole {
		for _, f := range t.within(c.Path) {
			t.applyGitTo(f, c)
		}
		return
	}
	for _, f := range t.recent() {
		c := c
		switch isFull := shell.IsAbsolute(f.path); {
		case t.isScratch(f):
			continue
		case shell.IsAbsolute(folder) && isFull && !holds(folder, f.path), c.Path != "" && folder != "" && !holds(folder, f.path) && !shell.IsAbsolute(folder):
			// Git may run in a subfolder of the repository that holds the file, but only a commit is assumed to.
			if c.Kind != action.Stage && c.Kind != action.Commit || isTemporary(folder+"/") {
				continue
			}
		case strings.Contains(c.Path+folder, "$"), isTemporary(folder+"/") && !isFull, folder == "" && shell.IsAbsolute(t.lastFolder) && isFull && !holds(t.lastFolder, f.path):
			c.isSure = false
		}
		t.applyGitTo(f, c)
	}
}

func (t *tree) applyGitTo(f *file, c change) {
	isUntracked := f.isNew && f.staged == 0
	switch c.Kind {
	case action.Stage:
		f.staged, f.isNew = len(f.changes), f.isNew && f.isGone()
	case action.Commit:
		f.committed, f.isFateCommitted = f.staged, f.isGone()
	case action.Unstash:
		if f.stashed != nil {
			f.changes, f.stashed = append(f.changes, f.stashed...), nil
			t.touch(f, c, "")
			t.edits++
		}
	case action.Rewind:
		if f.committed > 0 && !f.isGone() {
			c.isSure = false
			f.changes, f.staged, f.committed = f.changes[f.committed:], 0, 0
			t.touch(f, c, "may have been undone by git")
			t.edits++
		}
	case action.Clean:
		if isUntracked && !f.isGone() {
			c.isSure = c.isSure && f.isCreated
			f.changes = nil
			t.touch(f, c, "deleted")
		}
	default:
		// Git leaves alone a file that it doesn't track. Whether one that was written unseen is such a file is unknown.
		takesUntracked := strings.Contains(c.command, " -u") || strings.Contains(c.command, "untracked")
		if isUntracked && !takesUntracked && t.find(c.Path, t.lastFolder) != f {
			if f.isCreated {
				return
			}
			c.isSure = false
		}
		t.takeBack(f, c)
	}
}

// takeBack drops the changes that git did not hold.
func (t *tree) takeBack(f *file, c change) {
	kept, fate := f.committed, "taken back by git"
	if c.Kind == action.Restore {
		kept = f.staged
	}
	if kept == len(f.changes) && (!f.isGone() || f.isNew || f.isFateCommitted) {
		return
	}
	if c.Kind == action.Stash {
		f.stashed, fate = slices.Clone(f.changes[kept:]), "stashed"
	}
	if kept > 0 {
		fate = "its last changes were " + fate
	}
	f.changes, f.staged = f.changes[:kept], kept
	t.touch(f, c, fate)
	t.edits++
}
