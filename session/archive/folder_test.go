package archive

import (
	"os"
	"path/filepath"
	"sync"
	"testing"
)

func TestListsThatRunAtOnceEachNameADamagedFileOnce(t *testing.T) {
	for range 100 {
		folder := Folder(t.TempDir())
		path := folder.File("broken").Path()
		if err := os.Mkdir(filepath.Dir(path), 0o700); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, []byte("This is no task."), 0o600); err != nil {
			t.Fatal(err)
		}
		var lists sync.WaitGroup
		for range 4 {
			lists.Go(func() {
				if listing, err := folder.List(); err != nil || len(listing.Problems) != 1 {
					t.Errorf("got %q, %v", listing.Problems, err)
				}
			})
		}
		lists.Wait()
	}
}
