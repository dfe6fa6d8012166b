// Package quizfile is the quiz format that bench/quiz and bench/recall share. A quiz is a JSON list of cases:
//
//	[{"log": "one.jsonl", "cut": 240, "questions": [
//	  {"kind": "decision", "question": "Why was the retry removed?", "answer": "It hid a deadlock.", "at": [88, 91]}
//	]}]
//
// "log" is how the path of one of the given logs ends. In its place, "messages" may hold the history itself, in Anthropic's format.
// "cut" ends the history with that message: 240 is m240. "at" numbers the messages that answer a question.
// bench/recall needs "messages" and "at". bench/quiz reads a log from its start, so "stretch" must be 0 or absent.
package quizfile

import (
	"encoding/json"
	"fmt"
	"os"
)

// Case is a history, and questions about it.
type Case struct {
	// Log names the file with the history, unless Messages holds it in Anthropic's format.
	Log      string            `json:"log,omitempty"`
	Messages []json.RawMessage `json:"messages,omitempty"`
	// Stretch counts the agent's own compactions before the history's start.
	Stretch int `json:"stretch,omitempty"`
	// Cut is how many messages the history has. Zero is all.
	Cut       int        `json:"cut,omitempty"`
	Questions []Question `json:"questions"`
}

// Question has its right Answer, and At numbers the messages that give it, from 1.
type Question struct {
	Kind     string `json:"kind"`
	Question string `json:"question"`
	Answer   string `json:"answer"`
	At       []int  `json:"at"`
}

// Read returns a file's cases, of which there is at least one.
func Read(path string) (cases []Case, err error) {
	text, err := os.ReadFile(path)
	if err != nil {
		return nil, fmt.Errorf("%w: give -quiz the path of a quiz file", err)
	}
	if err := json.Unmarshal(text, &cases); err != nil {
		return nil, fmt.Errorf("%s is not a quiz (%w): `go doc ./bench/quizfile` gives the format", path, err)
	}
	if len(cases) == 0 {
		return nil, fmt.Errorf("%s has no cases: `go doc ./bench/quizfile` gives the format", path)
	}
	return cases, nil
}

// Percent rounds to the nearest, and is 0 of nothing.
func Percent(part, whole int) int { return (100*part + whole/2) / max(whole, 1) }
