package work

import (
	"cmp"
	"slices"
	"strings"

	"condenser/condense/action"
	"condenser/condense/shell"
	"condenser/internal/chat"
)

// applyGit follows a command of git's that records changes or takes them back.
func (t *tree) applyGit(c change) {
	folder := shell.Join(c.by.Action.Folder, c.step.Folder)
	isUnknown := strings.Contains(c.Path, "$")
	if !isUnknown && !slices.Contains([]string{"", ".", folder, shell.Join("", c.by.Action.Folder)}, c.Path) {
		for _, f := range t.within(c.Path) {
			t.applyGitTo(f, c, f.isNew && t.find(c.Path) != f)
		}
		return
	}
	for _, f := range lastN(t.changed, mostFilesChecked) {
		repository, c := cmp.Or(folder, t.lastFolder), c
		c.isSure = c.isSure && !isUnknown
		switch {
		case t.isScratch(f.path):
			continue
		case repository == "", t.isAt(f.path, repository):
		case t.isScratch(folder + "/"), shell.IsAbsolute(folder) && shell.IsAbsolute(f.path):
			continue
		case !shell.IsAbsolute(repository) || shell.IsAbsolute(f.path):
			c.isSure = false // it may have run in another repository
		}
		t.applyGitTo(f, c, f.isNew && !f.isStaged)
	}
}

// removals holds the fate of a file whose last change took it away.
var removals = map[action.Kind]string{action.Delete: chat.Deleted, action.Move: moved}

func (t *tree) applyGitTo(f *file, c change, seemsUntracked bool) {
	switch c.Kind {
	case action.Stage:
		f.isStaged = true
	case action.Commit:
		if f.isStaged {
			f.committed, f.isStaged, f.isNew = len(f.changes), false, f.isNew && f.isGone()
		}
	case action.Unstash:
		if f.stashed != nil {
			f.changes, f.stashed = append(f.changes, f.stashed...), nil
			t.touch(f, c, removals[f.changes[len(f.changes)-1].Kind])
		}
	case action.Rewind:
		if f.committed > 0 && !f.isGone() {
			c.isSure, f.changes, f.committed = false, f.changes[f.committed:], 0
			t.touch(f, c, "perhaps undone by git")
		}
	case action.Clean:
		if seemsUntracked && !f.isGone() {
			c.isSure, f.changes, f.committed = c.isSure && f.isCreated, nil, 0
			t.touch(f, c, chat.Deleted)
		}
	default:
		t.takeBack(f, c, seemsUntracked && !c.step.Has("-u", "--include-untracked"))
	}
}

// takeBack drops a file's uncommitted changes. Git spares an untracked file, and some commands spare what is staged.
func (t *tree) takeBack(f *file, c change, seemsUntracked bool) {
	if f.committed == len(f.changes) || (seemsUntracked && f.isCreated) || (f.isNew && f.isGone()) {
		return
	}
	maySpareStaged := f.isStaged && c.Kind == action.Discard && c.step.Name != "git reset"
	c.isSure = c.isSure && !seemsUntracked && !maySpareStaged
	fate := "taken back by git"
	if c.Kind == action.Stash {
		f.stashed, fate = slices.Clone(f.changes[f.committed:]), "stashed"
	}
	if f.isGone() {
		fate = "removed, and then restored by git"
	} else if f.committed > 0 {
		fate = "its last changes were " + fate
	}
	f.changes = f.changes[:f.committed]
	t.touch(f, c, fate)
}
