package memory

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"condenser/condense"
	"condenser/condense/excerpt"
	"condenser/internal/chat"
	"condenser/internal/tokens"
	"condenser/session/archive"
)

// mostPinTokens leaves a briefing room for its frame and the latest task.
const mostPinTokens = 350

// AddPin adds a pin to a project, redacted and with a new handle, unless it has that note already.
func AddPin(project *archive.Project, pin archive.ProjectPin) error {
	given := strings.TrimSpace(excerpt.Plain(pin.Note))
	note := excerpt.Redact(given)
	if note == "" {
		return errors.New("there is nothing to pin: give a note, or the handle of a message in which you or the agent said something")
	}
	if slices.ContainsFunc(project.Pins, func(pin archive.ProjectPin) bool { return pin.Note == note }) {
		return nil
	}
	project.PinCount++
	pin.Handle, pin.Note, pin.Redacted = archive.ProjectPinPrefix+strconv.Itoa(project.PinCount), note, note != given
	project.Pins = append(project.Pins, pin)
	if size := tokens.Count(strings.Join(pinLines(project.Pins), "\n")); size > mostPinTokens {
		return fmt.Errorf("the project's pins would take %d tokens, and may take %d: unpin one, or pin a shorter note. Longer rules belong in the agent's rule file",
			size, mostPinTokens)
	}
	return nil
}

// RemovePin removes one by its handle.
func RemovePin(project *archive.Project, handle string) error {
	at := slices.IndexFunc(project.Pins, func(pin archive.ProjectPin) bool { return pin.Handle == handle })
	if at < 0 {
		return fmt.Errorf("%s has no pin %q: 'condenser project' shows its pins, such as pp1", project.Root, handle)
	}
	project.Pins = slices.Delete(project.Pins, at, at+1)
	return nil
}

// PinFrom makes a pin of a task's pinned note, or of what the human or else the model said in a message of its past.
func PinFrom(s *archive.Snapshot, handle string) (archive.ProjectPin, error) {
	made := archive.ProjectPin{From: s.ID() + "/" + handle}
	for _, pin := range s.Pins() {
		if pin.Handle == handle && pin.Note != "" {
			made.Note = pin.Note
			return made, nil
		}
	}
	number := archive.HandleNumber(handle, "m")
	if !s.InPast()(number) {
		return made, s.UnknownHandle(handle, false)
	}
	entries, err := s.Entries([]int{number})
	if err != nil {
		return made, err
	}
	if made.Note = entries[0].Said(chat.Human); made.Note == "" {
		made.Note, made.Author = excerpt.Escape(entries[0].Said(chat.Model)), chat.Model
	}
	return made, nil
}

// ForCondensing gives a project's pins as a condensation takes them.
func ForCondensing(project archive.Project) (pins []condense.Pin) {
	for _, pin := range project.Pins {
		pins = append(pins, condense.Pin{Handle: pin.Handle, Note: pin.Note, Author: pin.Author})
	}
	return pins
}
