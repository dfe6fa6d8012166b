// Package recall gives back what has left a context: by a search, by a handle, or unasked for a turn of the human.
//
// It works on snapshots, and changes no task. What it wants added to a context it returns, for the caller to store.
// Its only state is the files of the search [Indexes], which need no lock.
package recall
