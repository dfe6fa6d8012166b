package search

import (
	"slices"

	"condenser/internal/chat"
)

// A host's directions to its model (instructions, modes, reminders) are carried in the context while they hold.
// So those that only the archive has have expired, and are found only by a search that someone asked for.

// isDirection reports whether a part is the host's own words, and no attachment, summary or job's report.
func isDirection(part chat.Part) bool {
	return part.Author == chat.Host && part.Kind != chat.Result && slices.ContainsFunc(part.Notices(), func(notice chat.Notice) bool {
		return notice.Kind != chat.Enclosure && notice.Kind != chat.Summary && notice.Job == ""
	})
}

// asksForDirections reports whether a call's result is the host's word on a mode or a skill.
func asksForDirections(call chat.Part) bool {
	action := call.Action()
	return action.Purpose == chat.Switching || action.Purpose == chat.Loading || action.EndsMode
}
