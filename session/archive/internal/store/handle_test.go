package store

import (
	"errors"
	"path/filepath"
	"testing"
)

func TestAMigrationThatStopsHalfwayChangesNothing(t *testing.T) {
	file := Dir(filepath.Join(t.TempDir(), "tasks")).File("a")
	err := file.Create(func(tx *Tx) {
		tx.Put(Nodes, 1, []byte("old"))
		tx.Encode(Meta, versionKey, Version-1)
	})
	if err != nil {
		t.Fatal(err)
	}
	stopped := errors.New("stopped")
	for _, step := range []struct {
		outcome error
		version int
		value   string
	}{{stopped, Version - 1, "old"}, {nil, Version, "new"}} {
		handle := file.Open(Migrations{Version - 1: func(tx *Tx) {
			tx.Put(Nodes, 1, []byte("new"))
			tx.Fail(step.outcome)
		}})
		if err := handle.View(func(*Tx) {}); !errors.Is(err, step.outcome) {
			t.Fatalf("got %v, want %v", err, step.outcome)
		}
		err := file.View(func(tx *Tx) {
			if tx.Version() != step.version || string(tx.Get(Nodes, 1)) != step.value {
				t.Errorf("format %d holds %q, want %+v", tx.Version(), tx.Get(Nodes, 1), step)
			}
		})
		if err != nil {
			t.Fatal(err)
		}
	}
}
