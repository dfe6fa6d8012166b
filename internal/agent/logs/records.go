package logs

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/tidwall/gjson"

	"condenser/internal/chat"
)

const (
	// maxBadLines is where a damaged log ends and a file that is no log begins.
	maxBadLines    = 200
	listedBadLines = 5
)

// skipped makes the decoder check a value without keeping it.
type skipped struct{}

func (*skipped) UnmarshalJSON([]byte) error { return nil }

// splitRecords reads one JSON value or many, however they are laid out on lines.
// After the first, a damaged line costs only itself.
func splitRecords(text string) (records []gjson.Result, warnings []string, err error) {
	bad := 0
	for rest := text; ; {
		if rest = strings.TrimLeft(rest, " \t\r\n\x00\x1a\uFEFF"); rest == "" {
			break
		}
		record, err := firstRecord(rest)
		if err == nil {
			records, rest = append(records, gjson.Parse(record)), rest[len(record):]
			continue
		}
		start := len(text) - len(rest)
		if bad++; bad == 1 && len(records) == 0 && opensRecord(rest) {
			return nil, nil, brokenDocument(text, start, err)
		}
		if bad > maxBadLines {
			return nil, nil, ErrUnknown
		}
		_, rest, _ = strings.Cut(rest, "\n")
		switch {
		case errors.Is(err, io.ErrUnexpectedEOF) && strings.TrimSpace(rest) == "":
			warnings = append(warnings, fmt.Sprintf("the last line (%d) is cut off and was left out", lineAt(text, start)))
		case bad <= listedBadLines:
			warnings = append(warnings, fmt.Sprintf("line %d was left out: %v", lineAt(text, start), err))
		case bad == listedBadLines+1:
			warnings = append(warnings, "more lines that are not JSON were left out")
		}
	}
	return records, warnings, nil
}

func opensRecord(text string) bool { return text[0] == '{' || text[0] == '[' }

func firstRecord(text string) (string, error) {
	if !opensRecord(text) {
		return "", errors.New("it is not a JSON record")
	}
	decoder := json.NewDecoder(strings.NewReader(text))
	if err := decoder.Decode(&skipped{}); err != nil {
		if line, rest, _ := strings.Cut(text, "\n"); strings.TrimSpace(rest) == "" && len(line) < len(text) {
			// An editor may have ended a cut-off line.
			return firstRecord(strings.TrimRight(line, "\r"))
		}
		return "", err
	}
	record := text[:decoder.InputOffset()]
	return record, chat.CheckNesting([]byte(record))
}

func brokenDocument(text string, start int, err error) error {
	var syntax *json.SyntaxError
	switch {
	case errors.As(err, &syntax):
		// The decoder has a limit of its own, far beyond ours, and calls it a fault of syntax.
		if tooDeep := chat.CheckNesting([]byte(text[start:min(len(text), start+int(syntax.Offset))])); tooDeep != nil {
			return tooDeep
		}
		return fmt.Errorf("line %d is not valid JSON (%w): mend it, or save the file again", lineAt(text, start+int(syntax.Offset)-1), err)
	case errors.Is(err, io.ErrUnexpectedEOF):
		return errors.New("its JSON is cut off: if the agent is still writing it, try again")
	}
	return err
}

func lineAt(text string, offset int) int {
	return 1 + strings.Count(text[:max(0, min(offset, len(text)))], "\n")
}
