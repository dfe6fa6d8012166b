// Package recall gives back what has left a context: by a search, by a handle, or unasked for a turn of the human.
// It also decides which tasks an agent's call may reach.
//
// It works on snapshots, and changes no task. What it wants added to a context it returns, for the caller to store.
// It writes only the files of the search [Indexes], which need no lock. The [Indexer]'s mutex guards its queue of tasks.
package recall
