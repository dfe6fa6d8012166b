// Package logs reads a conversation from a request body or from a coding agent's log, and detects which.
// It finds logs in the agents' folders, and only ever reads files. The readers are in the agents' packages.
// Its one lock, holdsLargeDocument, guards no data: it keeps ReadBill and ReadStart from holding two large files in memory at once.
//
// A log is read with its full history: an agent's summary of messages that are still in the file is left out.
// Turns that the user rewound are no part of that history.
// Messages lose only the fields that belong to the log and not to the provider. Text that the log marks as
// the host's or a tool's is marked so in the message too, so that package chat does not take it for the human's.
package logs

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/tidwall/gjson"

	"condenser/internal/agent"
	"condenser/internal/agent/transcript"
	"condenser/internal/textfile"
	"condenser/internal/wire"
)

// MaxBytes bounds a file.
const MaxBytes = 512 << 20

const titleRunes = 80

var (
	// ErrUnknown is returned for a file in none of the known formats.
	ErrUnknown = errors.New("unknown format. Known are request bodies and message lists (Anthropic Messages, OpenAI chat, " +
		"OpenAI Responses, Gemini, pi), Condenser's JSON export, and the logs of " + describeKnownLogs())
	// ErrEmpty is returned for a file that holds no message.
	ErrEmpty = errors.New("it holds no messages: give a request body or an agent's log")

	errTooLarge = fmt.Errorf("it is larger than the limit of %d MB: split it, or give its newer part", MaxBytes>>20)
)

func describeKnownLogs() string {
	var names []string
	for _, logs := range agent.Logs() {
		names = append(names, cmp.Or(logs.Described, logs.Name))
	}
	return strings.Join(names, ", ")
}

// Log is one conversation.
type Log struct {
	transcript.Transcript
	// Agent is who wrote the file, such as an agent's name or "request body".
	Agent string
	// IsAgents says that it is an agent's name.
	IsAgents bool
	// Name is the Title, unless that is only the start of the human's words.
	Name   string
	Format wire.Format
	// MaxOutputTokens is what a request asks for, or 0.
	MaxOutputTokens int
	Tools           json.RawMessage
	// Export is the file, if it is Condenser's export of a whole task.
	Export json.RawMessage
	// IsBehind says that a Follower has stopped short of the newest record.
	IsBehind bool

	request []byte // the body that was read, if it was one
}

// ReadFile reads the file at path. Errors name it.
func ReadFile(path string) (*Log, error) {
	data, err := Load(path)
	if err != nil {
		return nil, err
	}
	log, err := Read(data)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return log, nil
}

// Load returns a file's bytes. It refuses one past MaxBytes without reading it.
func Load(path string) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	if info, err := file.Stat(); err == nil && info.IsDir() {
		return nil, fmt.Errorf("%s is a folder: give a file in it", path)
	} else if err == nil && info.Size() > MaxBytes {
		return nil, fmt.Errorf("%s: %w", path, errTooLarge)
	}
	return LoadFrom(file)
}

// loadPart returns at most size bytes of a file, from an offset on.
func loadPart(path string, offset, size int64) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return LoadFrom(io.NewSectionReader(file, offset, size))
}

// LoadFrom is Load for a stream.
func LoadFrom(reader io.Reader) ([]byte, error) {
	data, err := io.ReadAll(io.LimitReader(reader, MaxBytes+1))
	if len(data) > MaxBytes {
		return nil, errTooLarge
	}
	return data, err
}

// Read reads a conversation in UTF-8 or UTF-16.
func Read(data []byte) (*Log, error) {
	if len(data) > MaxBytes {
		return nil, errTooLarge
	}
	text := string(textfile.Decode(data))
	if strings.TrimSpace(text) == "" {
		return nil, ErrEmpty
	}
	records, warnings, err := splitRecords(text)
	if err != nil {
		return nil, err
	}
	return readRecords(records, warnings)
}

func readRecords(records []gjson.Result, warnings []string) (*Log, error) {
	log := &Log{Transcript: transcript.Transcript{Usage: map[int]json.RawMessage{}, Warnings: warnings}}
	if err := log.read(records); err != nil {
		return nil, err
	}
	if len(log.Messages) == 0 && log.Export == nil {
		return nil, ErrEmpty
	}
	if log.Name = log.Title; log.Title == "" {
		log.Title = firstHumanWords(log.Format, log.Messages)
	}
	log.Title = title(log.Title)
	return log, nil
}

func firstHumanWords(format wire.Format, messages []json.RawMessage) string {
	for _, raw := range messages {
		if message, err := format.Parse(raw); err == nil && message.Typed() != "" {
			return message.Typed()
		}
	}
	return ""
}

func title(text string) string {
	runes := []rune(strings.Join(strings.Fields(text[:min(len(text), 16*titleRunes)]), " "))
	if len(runes) > titleRunes {
		return string(runes[:titleRunes-1]) + "…"
	}
	return string(runes)
}

// ForProvider returns the log in a format that a provider takes, which is l itself for most.
func (l *Log) ForProvider() *Log {
	format, messages := l.Format.ForProvider(l.Messages)
	if format == l.Format || l.request != nil {
		return l
	}
	converted := *l
	converted.Format, converted.Messages, converted.Usage = format, messages, nil
	return &converted
}

// Body returns a request with the given history, which is in l.Format. For a request body that is the
// same body with its history replaced; for a log, a body in the format of ForProvider.
func (l *Log) Body(messages []json.RawMessage) []byte {
	if l.request != nil {
		return l.Format.SetHistory(l.request, messages)
	}
	format, messages := l.Format.ForProvider(messages)
	return format.SetHistory(format.NewBody(l.Model, l.System, l.Tools), messages)
}
