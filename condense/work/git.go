package work

import (
	"slices"
	"strings"

	"condenser/condense/action"
	"condenser/condense/shell"
	"condenser/internal/chat"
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
		switch isInside := folder != "" && t.isAt(folder, t.lastFolder, f.path); {
		case t.isScratch(f), !isInside && isTemporary(folder+"/"):
			continue
		case isInside, c.Kind == action.Stage, c.Kind == action.Commit:
		case shell.IsAbsolute(folder) && shell.IsAbsolute(f.path):
			continue
		case folder != "" && !shell.IsAbsolute(folder), shell.IsAbsolute(t.lastFolder) && shell.IsAbsolute(f.path) && !holds(t.lastFolder, f.path):
			c.isSure = false // it may have run in another repository
		}
		t.applyGitTo(f, c)
	}
}

func (t *tree) applyGitTo(f *file, c change) {
	isUntracked := f.isNew && f.staged == 0
	switch c.Kind {
	case action.Stage:
		f.staged = len(f.changes)
	case action.Commit:
		f.committed, f.isFateCommitted, f.isNew = f.staged, f.isGone(), f.isNew && f.staged == 0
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
			t.touch(f, c, "perhaps undone by git")
			t.edits++
		}
	case action.Clean:
		if isUntracked && !f.isGone() {
			c.isSure = c.isSure && f.isCreated
			f.changes = nil
			t.touch(f, c, chat.Deleted)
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
	if f.isGone() {
		fate = "removed, and then restored by git"
	} else if kept > 0 {
		fate = "its last changes were " + fate
	}
	f.changes, f.staged = f.changes[:kept], kept
	t.touch(f, c, fate)
	t.edits++
}
