package match

import (
	"maps"
	"slices"

	"condenser/internal/chat"
	"condenser/session/archive"
)

// This file finds the task that a conversation was forked from. Few agents say so, and so it is known by its messages.

// PinsOfFork gives the pins that a task takes over if it began with another's history, and its own node for each of theirs.
// That other is the one that shares the most with it. Where several do, such as earlier forks, only the pins that all have count.
func PinsOfFork(s *archive.Snapshot, others []*archive.Snapshot) (pins []archive.Pin, numbers map[int]int) {
	own, last := map[uint64]int{}, link{}
	for _, number := range s.Branch() {
		if n := s.Node(number); !n.Skippable {
			last = last.then(fingerprintOfNode(*n))
			own[last.hash] = number
		}
	}
	most := 0
	for _, other := range others {
		shared, isFork := sharedNodes(s, own, other)
		if !isFork || len(shared) < most || (s.IsHosted() && !sharesATurn(s, shared)) {
			continue
		}
		if len(shared) > most {
			most, numbers, pins = len(shared), shared, slices.Clone(other.AllPins())
		}
		pins = slices.DeleteFunc(pins, func(pin archive.Pin) bool {
			node := max(pin.Node, pin.PastedIn)
			isLost := node != 0 && (numbers[node] == 0 || s.IsWithdrawn(numbers[node]))
			return isLost || !slices.ContainsFunc(other.AllPins(), func(theirs archive.Pin) bool {
				return theirs.Note == pin.Note && shared[theirs.Node] == numbers[pin.Node]
			})
		})
	}
	return pins, numbers
}

// sharedNodes gives a task's node for each of another's that it has too, after the same messages. own has its nodes by their links.
// Many conversations open alike, so isFork needs a tool's result, a reply after a long opening, or one that a log dates the same.
// A result in a gateway's first request doesn't count, as it may be one of the agent's examples.
func sharedNodes(s *archive.Snapshot, own map[uint64]int, other *archive.Snapshot) (shared map[int]int, isFork bool) {
	shared = map[int]int{}
	mayBeExample := other.Summary().Source == archive.GatewaySource
	for theirs, l := range linksOf(other) {
		number := own[l.hash]
		if number == 0 {
			continue
		}
		n := other.PresentNode(theirs)
		if n.Skippable || n.Revises != 0 {
			continue
		}
		shared[theirs] = number
		isOwnReply := l.fromModel && (len(shared) > longestOpening || (!n.At.IsZero() && n.At.Equal(s.Node(number).At)))
		isFork = isFork || isOwnReply || (l.results != "" && !mayBeExample)
		mayBeExample = mayBeExample && !other.Node(theirs).EndsRequest
	}
	return shared, isFork
}

// sharesATurn reports whether the shared nodes reach to the end of one of the model's turns. A plugin's first history has replies
// even if it is no fork, and two sessions that only begin with the same call go different ways within their first turn.
func sharesATurn(s *archive.Snapshot, shared map[int]int) bool {
	last, hasReply := slices.Max(slices.Collect(maps.Values(shared))), false
	for _, number := range s.Branch() {
		n := s.Node(number)
		switch isModelsTurn := n.Role == chat.Assistant || n.Results != nil; {
		case n.Skippable:
		case !isModelsTurn && hasReply:
			return true
		case number > last:
			return false
		default:
			hasReply = hasReply || isModelsTurn
		}
	}
	return true
}
