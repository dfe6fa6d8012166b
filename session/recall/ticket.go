package recall

import (
	"bytes"
	"context"
	"crypto/rand"
	"crypto/sha256"
	"encoding/base32"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"condenser/internal/slow"
	"condenser/session/archive"
)

// Several conversations may share one tool server, such as an editor's chats, or an agent and its sub-agents. The server
// can't tell which one is calling, and the caller may not know its task's id. Such a call fails with a random ticket.
// The agent's next model request includes that error, which stores the ticket in its task and in no other.
// When the agent calls again with the ticket, a search for it finds the task.
// A private task is reached only in that way, as anyone may have been told its id.
// Command hooks archive a history only after each turn, which is too late for that. So the hint gives their private task a standing ticket.

var ticketPattern = regexp.MustCompile(`^ticket-[a-z2-7]{12}$`)

// IsTicket reports whether a word has the form of a ticket.
func IsTicket(word string) bool { return ticketPattern.MatchString(word) }

// newTicketError returns the error that gives the caller a new ticket.
func newTicketError(cause string) error {
	ticket := "ticket-" + strings.ToLower(rand.Text()[:12])
	return fmt.Errorf("%s: call again with the taskId %q, which stands for this conversation", cause, ticket)
}

// standingTicket comes from a task's instance, which is random and which no other task is told.
func standingTicket(task archive.Progress) string {
	sum := sha256.Sum256([]byte(task.Instance))
	return "ticket-" + strings.ToLower(base32.StdEncoding.EncodeToString(sum[:])[:12])
}

// nameForAgent is the taskId with which a task's own agent can recall.
func nameForAgent(s *archive.Snapshot) string {
	if s.Summary().Private && s.Setup().Hosting.AddsOnly {
		return standingTicket(s.Progress())
	}
	return s.ID()
}

// hasTicket reports whether a word is a task's standing ticket.
func (f Finder) hasTicket(taskID, word string) bool {
	_, progress, err := f.Indexes.Folder.File(taskID).Peek(patiently)
	return err == nil && standingTicket(progress) == word
}

// taskForTicket finds the task whose standing ticket it is, or else the one whose history holds it.
func (f Finder) taskForTicket(ctx context.Context, c Caller, ticket string) (string, error) {
	// activeTasks is how many of the tasks that changed last may have an agent at work.
	const activeTasks = 16
	slow.Begin(ctx)
	listing, err := f.Indexes.Folder.List()
	for _, listed := range listing.Tasks {
		if c.InPlugin && listed.Source == archive.PluginSource && f.hasTicket(listed.TaskID, ticket) {
			return listed.TaskID, nil
		}
	}
	var holders []string
	for _, listed := range listing.Tasks[:min(len(listing.Tasks), activeTasks)] {
		// A task that can't be read is not one in which an agent has just taken a turn.
		s, err := f.Tasks.Snapshot(listed.TaskID)
		holdsTicket := func(number int) bool {
			return s.Kept(number) != nil && bytes.Contains(s.Kept(number).Raw, []byte(ticket))
		}
		if err == nil && slices.ContainsFunc(s.Branch(), holdsTicket) {
			holders = append(holders, listed.TaskID)
		}
	}
	switch {
	case err != nil:
		return "", err
	case len(holders) > 1:
		// The ticket was copied into another conversation, such as a fork or a sub-agent's prompt, so it is ambiguous.
		return "", newTicketError("no task is named")
	case len(holders) == 1 && c.mayOwn(holders[0]):
		return holders[0], nil
	}
	return "", errors.New("no stored task has that ticket, so this conversation doesn't seem to pass through Condenser: " +
		"tell the user to check the agent's base URL, and the data folder of 'condenser mcp'")
}
