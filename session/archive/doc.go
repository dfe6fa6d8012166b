// Package archive keeps each task in a file: its messages, their branches, its condensations, and what has been learned about it.
// It owns every transaction and every migration. It decides nothing about sizes, and calls no model.
//
// A [Folder] finds the tasks. A [Task] is one process's handle on one of them, and hands out two things:
//
//   - A [Snapshot] is the task at one revision. It never changes, so any goroutine may read it with no lock.
//   - A [Change] is one transaction. It is stored whole or not at all, and yields the next Snapshot.
//
// The file is the only truth, and several processes may share it. bbolt's lock on the file is held for one read or
// one Change, so nothing slow may happen inside either. A Task has no lock of its own: its owner orders the calls to it.
// Only a Change that gives a task its origin reads other files, for a bounded time, to learn whether it derives from a private one.
package archive
