package session

import (
	"bytes"
	"slices"
)

// A caller that brings its history is served from that history. Another process may move the task at any time
// at which its file is not locked, so each step that reads the file again is followed by a return to it.

// returnTo makes a brought history the task's, and reports whether it was not. The zero Resent leaves the task where it is.
func (t *task) returnTo(history Resent) (wasAway bool, err error) {
	if history.raws == nil {
		return false, nil
	}
	path, fresh, err := t.follow(t.incoming(history))
	isThere := len(fresh) == 0 && len(path) == len(t.branch) && (len(path) == 0 || path[len(path)-1].node == t.head.Tip)
	if err != nil || (isThere && !slices.ContainsFunc(path, t.isSpelledOtherwise)) {
		return false, err
	}
	return true, t.sync(history, nil)
}

// isSpelledOtherwise reports whether the context holds another client's spelling of a step's message.
func (t *task) isSpelledOtherwise(s step) bool {
	if s.message != nil && s.version != t.version(s.node) {
		return true
	}
	shown, inContext := t.live[s.node]
	return s.message != nil && inContext && (shown == nil || !bytes.Equal(shown.Raw, s.message.Raw))
}

// position tells apart the histories that a task has stood at.
type position struct{ tip, respelled int }

func (t *task) position() position { return position{t.head.Tip, t.head.Respelled} }
