package store

import (
	"bytes"
	"os"
	"testing"
)

func TestTheNextWriteFinishesAWipeThatAKillCutShort(t *testing.T) {
	file, secret := Dir(t.TempDir()).File("task"), bytes.Repeat([]byte("secret"), 20_000)
	check := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	hasSecret := func() bool {
		content, err := os.ReadFile(string(file))
		check(err)
		return bytes.Contains(content, secret[:6])
	}
	check(file.Create(func(tx *Tx) { tx.Put(Originals, 1, secret) }))

	// This is an Update that ends at its commit.
	db, raw, err := file.begin(true, lockTimeout, os.OpenFile)
	check(err)
	killed := &Tx{tx: raw}
	killed.Put(Originals, 1, []byte("gone"))
	killed.Wipe()
	check(killed.save())
	check(db.Close())
	if !hasSecret() {
		t.Fatal("the commit alone left nothing to wipe")
	}

	check(file.Update(func(tx *Tx) { tx.Put(Originals, 2, []byte("next")) }))
	check(file.View(func(tx *Tx) {
		if hasSecret() || tx.isWipeDue() || string(tx.Get(Originals, 1))+string(tx.Get(Originals, 2)) != "gonenext" {
			t.Error("the wipe is unfinished, or took too much")
		}
	}))
}
