package recall

import (
	"context"
	"crypto/sha256"
	"fmt"
	"slices"

	"condenser/internal/chat"
	"condenser/internal/wire"
	"condenser/session/archive"
)

// Turn is a turn of the human that has had neither a reply nor an automatic recall.
type Turn struct {
	archive.Place
	// Words is empty if there is no such turn.
	Words string
}

// HasFolded reports whether a context lacks any of its task's past.
func HasFolded(s *archive.Snapshot) bool { return s.Active() != nil || len(s.Past()) > s.Length() }

// NewTurn finds the turn at the end of the history, or takes the prompt that the client will add itself.
func NewTurn(s *archive.Snapshot, prompt string) Turn {
	active := s.ActiveNumber()
	if prompt != "" {
		place := archive.Place{Node: s.Tip(), Condensation: active, Prompt: fmt.Sprintf("%.8x", sha256.Sum256([]byte(prompt)))}
		if made := s.AdditionAt(place.Node, active, true); made != nil && made.Prompt == place.Prompt {
			return Turn{}
		}
		return Turn{place, s.Format().UserText(prompt).Said(chat.Human)}
	}
	for _, number := range slices.Backward(s.Branch()) {
		message := s.Kept(number)
		if message == nil || message.Role == chat.Assistant {
			break
		}
		typed := slices.ContainsFunc(message.Parts, func(part chat.Part) bool { return part.Author == chat.Human && !part.Inline })
		if message.Role != chat.User || !typed {
			continue
		}
		if s.AdditionAt(number, active, false) != nil || isRetry(s) {
			break
		}
		return Turn{archive.Place{Node: number, Condensation: active}, message.Said(chat.Human)}
	}
	return Turn{}
}

// isRetry spots a history that has been answered before. The reply on the other branch may have signed the context as it stands.
func isRetry(s *archive.Snapshot) bool {
	for number := s.Tip() + 1; number <= s.NodeCount(); number++ {
		if n := s.Node(number); n.Parent == s.Tip() && n.Role == chat.Assistant && n.Answered.Condensation == s.ActiveNumber() {
			return true
		}
	}
	return false
}

// ForTurn finds the passages that answer a turn, within a room: those that its task has folded, and those in a project's memory
// if it is given one. isWanted is false if there is nothing to store.
func (x *Indexer) ForTurn(ctx context.Context, s *archive.Snapshot, turn Turn, project string, room int) (found archive.Addition, isWanted bool, err error) {
	within := scope{own: s, isShared: true}
	if project != "" {
		within.others = sharedWith(project)
	}
	found, err = x.choose(ctx, within, request{
		turn: turn.Words, context: s.Context().Messages, room: room,
		isPast:   func(number int) bool { return number <= s.NodeCount() && (number != turn.Node || turn.Prompt != "") },
		isFolded: func(number int) bool { return !s.Holds(number) || s.Lacks(number) },
	})
	found.Place = turn.Place
	// An empty recall takes the place of one that was made for another prompt.
	supersedes := turn.Prompt != "" && s.AdditionAt(turn.Node, turn.Condensation, true) != nil
	return found, err == nil && (found.Text != "" || supersedes), err
}

// ForFirstTurn is ForTurn for a task that holds nothing yet.
func (x *Indexer) ForFirstTurn(ctx context.Context, taskID, prompt, project string) (archive.Addition, error) {
	isShared := sharedWith(project)
	within := scope{isShared: true, others: func(task archive.Summary) bool { return task.TaskID != taskID && isShared(task) }}
	return x.choose(ctx, within, request{turn: wire.Anthropic.UserText(prompt).Said(chat.Human), room: MostTokens})
}
