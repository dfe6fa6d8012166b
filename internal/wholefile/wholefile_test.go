package wholefile

import (
	"os"
	"path/filepath"
	"testing"
	"time"
)

func TestAFileIsReplacedThoughItIsBeingRead(t *testing.T) {
	path := filepath.Join(t.TempDir(), "state.json")
	if err := WriteDurably(path, []byte("old"), 0o600); err != nil {
		t.Fatal(err)
	}
	reader, err := os.Open(path)
	if err != nil {
		t.Fatal(err)
	}
	time.AfterFunc(20*time.Millisecond, func() { reader.Close() })
	if err := Write(path, []byte("new"), 0o600); err != nil {
		t.Fatal(err)
	}
	if text, err := Read(path); string(text) != "new" {
		t.Errorf("the file holds %q (%v)", text, err)
	}
}

func TestAFailedWriteLeavesNoDraft(t *testing.T) {
	folder := t.TempDir()
	path := filepath.Join(folder, "taken")
	if err := os.Mkdir(path, 0o700); err != nil {
		t.Fatal(err)
	}
	if Write(path, []byte("new"), 0o600) == nil {
		t.Error("a folder was replaced")
	}
	if entries, _ := os.ReadDir(folder); len(entries) != 1 {
		t.Errorf("the folder holds %v", entries)
	}
}
