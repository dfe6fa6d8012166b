package repository_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"condenser/internal/repository"
)

func TestAFolderBelongsToItsRepository(t *testing.T) {
	if _, err := exec.LookPath("git"); err != nil {
		t.Skip("git is not installed")
	}
	top, _ := filepath.EvalSymlinks(t.TempDir())
	t.Setenv("HOME", top)
	t.Setenv("USERPROFILE", top)
	for _, line := range []string{
		"init -q .", "init -q shop", "init -q shop/vendor/nested", "-C shop commit -q --allow-empty -m first",
		"-C shop worktree add -q ../beside", "-C shop worktree add -q .trees/inside",
		"clone -q --bare shop bare.git", "-C bare.git worktree add -q ../of-bare -b other",
		"-C shop submodule -q add ../bare.git module",
	} {
		command := exec.Command("git", strings.Fields("-c user.name=A -c user.email=a@example.com -c protocol.file.allow=always "+line)...)
		command.Dir = top
		if output, err := command.CombinedOutput(); err != nil {
			t.Fatalf("git %s: %v\n%s", line, err, output)
		}
	}
	if err := os.Symlink(filepath.Join(top, "shop", "vendor"), filepath.Join(top, "link")); err != nil {
		t.Skip("links can't be made here")
	}
	for folder, want := range map[string]string{
		"shop": "shop", "shop/vendor/": "shop", "link": "shop", "link/gone/since": "shop",
		"beside/src": "shop", "shop/.trees/inside": "shop", "of-bare": "bare.git",
		"shop/vendor/nested/src": "shop/vendor/nested", "shop/module": "shop/module",
		"notes/under-the-dotfiles": "notes/under-the-dotfiles", "shop-two": "shop-two",
	} {
		if got := repository.Root(filepath.Join(top, folder)); got != filepath.Join(top, want) {
			t.Errorf("%s belongs to %s, and not to %s", folder, want, got)
		}
	}
	if got := repository.Root(""); got != "" {
		t.Errorf("an unknown folder belongs to %s", got)
	}
}
