package match

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"condenser/internal/agent/logs"
	"condenser/internal/wire"
	"condenser/session/archive"
)

// This file finds the task that an imported log belongs to.

// importIdentity is how many messages name a log. Agents open with several that are always the same.
const importIdentity = 8

// IDOfLog derives a task's id. It goes by the earliest history that is long enough, since a rewind may replace a log's very first message.
func IDOfLog(log *logs.Log, abandoned [][]json.RawMessage) string {
	history := log.Messages
	if at := slices.IndexFunc(abandoned, func(earlier []json.RawMessage) bool { return len(earlier) >= importIdentity }); at >= 0 {
		history = abandoned[at]
	}
	hash := sha256.New()
	for _, raw := range history[:min(len(history), importIdentity)] {
		hash.Write(raw)
	}
	return IDOfSession(log.Agent, "", fmt.Sprintf("%.4x", hash.Sum(nil)))
}

// IDOfSession is the id that an agent's plugin gives a session's task. Only a sub-agent has a parent.
func IDOfSession(agent, parent, session string) string {
	name, _, _ := strings.Cut(strings.ToLower(agent), " ")
	return strings.Join(slices.DeleteFunc([]string{name, parent, session}, func(part string) bool { return part == "" }), "-")
}

// LogKinship is how a log stands to a task's history.
type LogKinship int

const (
	LogDiffers LogKinship = iota
	LogIsOlder
	LogExtends
)

// KinshipOfLog allows for rewinds. A log extends a task that ends on any of its branches, and is older than one that holds all of it.
func KinshipOfLog(s *archive.Snapshot, log *logs.Log, abandoned [][]json.RawMessage) (LogKinship, error) {
	kin, err := kinshipOfBranch(s, log.Format, log.Messages)
	if err != nil || kin == LogExtends {
		return kin, err
	}
	for _, history := range slices.Backward(abandoned) {
		if kin, err := kinshipOfBranch(s, log.Format, history); err != nil || kin == LogExtends {
			return kin, err
		}
	}
	if kin == LogDiffers && log.Format == s.Format() {
		if hasAll, err := s.HasAll(archive.NewHistory(log.Messages)); err != nil || hasAll {
			return LogIsOlder, err
		}
	}
	return kin, nil
}

func kinshipOfBranch(s *archive.Snapshot, format wire.Format, history []json.RawMessage) (LogKinship, error) {
	messages, err := format.ParseAll(history)
	if err != nil {
		return LogDiffers, err
	}
	shared, shorter := 0, min(len(messages), s.Length())
	for shared < shorter && s.Matches(s.Branch()[shared], messages[shared]) {
		shared++
	}
	switch {
	case shared == s.Length():
		return LogExtends, nil
	case shared == len(messages):
		return LogIsOlder, nil
	case shared < shorter-1:
		return LogDiffers, nil
	}
	// A log that is copied in mid-turn ends in the first part of a message.
	entries, err := s.Entries(s.Branch()[shared : shared+1])
	if err != nil {
		return LogDiffers, err
	}
	stored, logged := entries[0].Plain(), messages[shared].Plain()
	switch {
	case shared == s.Length()-1 && strings.HasPrefix(logged, stored):
		return LogExtends, nil
	case shared == len(messages)-1 && strings.HasPrefix(stored, logged):
		return LogIsOlder, nil
	}
	return LogDiffers, nil
}
