package archive

import "time"

// Peek is a task's summary, or zero if it can't be read.
func (f Folder) Peek(taskID string) Summary {
	const patience = 10 * time.Second
	about, _, _ := f.File(taskID).Peek(patience)
	return about
}
