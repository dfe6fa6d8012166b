// Package session is the life of a task: one turn, from a history to a context, and the commands that change a task.
//
// It holds the parts together, and leaves each its own work: archive stores, budget decides, match finds the task,
// summary has a model write, recall brings back, and report tells. It is the only package that front ends change a task through.
//
// A [Manager] is safe for concurrent use, and several processes may share a data folder. There are two locks:
//
//   - A task's own orders this process's calls on that task. It is held while the file is read or written, and never
//     while a model or a client is awaited. Slow reads work on a snapshot, with no lock.
//   - Manager.mu guards which tasks are in memory. Under it a task's lock is only ever tried.
package session
