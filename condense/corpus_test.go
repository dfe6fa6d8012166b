package condense_test

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"condenser/condense"
	"condenser/internal/agent/logs"
	"condenser/internal/chat"
)

// corpus reads each log in the folders under CONDENSER_CORPUS.
func corpus(t *testing.T) []*script {
	root := os.Getenv("CONDENSER_CORPUS")
	if root == "" {
		t.Skip("CONDENSER_CORPUS is not set")
	}
	var scripts []*script
	for _, pattern := range []string{"*.jsonl", "*.json", "*.traj"} {
		paths, _ := filepath.Glob(filepath.Join(root, "*", pattern))
		for _, path := range paths {
			log, err := logs.ReadFile(path)
			if err != nil {
				t.Fatalf("%s: %v", path, err)
			}
			messages, err := log.Format.ParseAll(log.Messages)
			if err != nil {
				t.Fatalf("%s: %v", path, err)
			}
			s := &script{format: log.Format}
			for i, message := range messages {
				s.history = append(s.history, condense.Entry{Message: message, Handle: fmt.Sprint("m", i+1)})
			}
			scripts = append(scripts, s)
		}
	}
	return scripts
}

// A mean averages shares, case by case.
type mean struct {
	sum   float64
	cases int
}

func (m *mean) add(share condense.Share) {
	if share.Of > 0 {
		m.sum, m.cases = m.sum+float64(share.Kept)/float64(share.Of), m.cases+1
	}
}

func (m mean) percent() float64 { return 100 * m.sum / float64(max(1, m.cases)) }

func TestRealConversationsKeepAsksAndFiles(t *testing.T) {
	const cutEvery, longest = 30_000, 200_000
	scripts := corpus(t)
	for _, row := range []struct {
		label       string
		budget      func(size int) int
		asks, files float64
	}{
		{"a quarter", func(size int) int { return size / 4 }, 98, 98},
		{"4,000", func(int) int { return 4000 }, 98, 98},
		{"2,000", func(int) int { return 2000 }, 95, 95},
		{"1,000", func(int) int { return 1000 }, 80, 90},
	} {
		var asks, files mean
		for _, s := range scripts {
			messages, next := messagesOf(s.history), cutEvery
			for _, cut := range chat.Cuts(messages) {
				size := chat.Tokens(messages[:cut])
				if size < next || size > longest {
					continue
				}
				next = size + cutEvery
				request := (&script{format: s.format, history: s.history[:cut]}).request(condense.Layer{}, row.budget(size))
				request.Ceiling = request.Budget
				kept := condense.Retain(request.History, contextOf(request, mustCondense(t, request)))
				asks.add(kept.Asks)
				files.add(kept.Files)
			}
		}
		t.Logf("budget %s, %d cuts: asks %.1f%%, files %.1f%%", row.label, asks.cases, asks.percent(), files.percent())
		if asks.percent() < row.asks || files.percent() < row.files {
			t.Errorf("budget %s: want at least %v%% and %v%%", row.label, row.asks, row.files)
		}
	}
}
