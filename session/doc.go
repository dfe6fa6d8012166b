// Package session is the life of a task: one turn, from a history to a context, and the commands that change a task.
//
// It is the only package that stores a change to a task. The [Manager] joins the parts, and leaves each its own work:
// archive stores, match finds the task, budget decides, plan works a condensation out, summary has a model write, and events tells.
// The parts that serve the user's other commands are the Manager's fields. None imports this package: each has a small interface
// of what it needs. Only package hosting, which drives tasks for plugins, stands above it.
//
// A Manager is safe for concurrent use, and several processes may share a data folder.
// The package has one lock: a [Task]'s own orders this process's calls on that task. It is held while the file is read or written,
// and never while a model or a client is awaited. Slow reads work on a snapshot, with no lock.
package session
