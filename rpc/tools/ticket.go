package tools

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"regexp"
	"strings"
)

// A server that an editor's chats share, or an agent and its sub-agents, can't tell who calls, and an agent may not know
// its task's id. So it is handed a ticket. Its next request stores that in its own task and in no other,
// and the ticket then names the task.

var ticketPattern = regexp.MustCompile(`^ticket-[a-z2-7]{12}$`)

// IsTicket reports whether a word has the form of a ticket.
func IsTicket(word string) bool { return ticketPattern.MatchString(word) }

func offerTicket() error {
	ticket := "ticket-" + strings.ToLower(rand.Text()[:12])
	return fmt.Errorf("no task is named: call again with the taskId %q, which stands for this conversation", ticket)
}

func (a Agent) redeem(ctx context.Context, ticket string) (string, error) {
	holders, err := a.Tasks.TasksHolding(ctx, ticket)
	switch {
	case err != nil:
		return "", err
	case len(holders) > 1:
		// It was copied into another conversation, such as a fork or a sub-agent's brief.
		return "", offerTicket()
	case len(holders) == 1 && a.reaches(holders[0]):
		return holders[0], nil
	}
	return "", errors.New("no stored task has that ticket, so this conversation doesn't seem to pass through Condenser: " +
		"tell the user to check the agent's base URL, and the data folder of 'condenser mcp'")
}
