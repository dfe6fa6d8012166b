package archive

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"time"

	"condenser/internal/wholefile"
)

// LessonsLast is short. Servers, plans and settings change, and acting on a lesson keeps it from being disproved.
const LessonsLast = 7 * 24 * time.Hour

// Lessons is what one task has learned for all that are like it, in a small file for each subject.
// It needs no lock: half a file reads as none, and a lesson that is lost is learned again.
type Lessons[T interface{ learnedAt() time.Time }] struct{ folder string }

func (f WindowFacts) learnedAt() time.Time { return f.ChangedAt }
func (h Habit) learnedAt() time.Time       { return h.SeenAt }

// Windows has a lesson for each upstream and model.
func (f Folder) Windows() Lessons[WindowFacts] {
	return Lessons[WindowFacts]{filepath.Join(string(f), "windows")}
}

// Habits has a lesson for each agent and model.
func (f Folder) Habits() Lessons[Habit] { return Lessons[Habit]{filepath.Join(string(f), "habits")} }

// FailedTest is the outcome of a summarizer's last test, if that failed.
type FailedTest struct {
	Reason   string    `json:"reason"`
	TestedAt time.Time `json:"testedAt"`
}

func (t FailedTest) learnedAt() time.Time { return t.TestedAt }

// FailedTests has a lesson for each summarizer.
func (f Folder) FailedTests() Lessons[FailedTest] {
	return Lessons[FailedTest]{filepath.Join(string(f), "failed-tests")}
}

// Subject names a lesson by a hash, as what it is about may hold a key.
func Subject(about string) string { return fmt.Sprintf("%.12x", sha256.Sum256([]byte(about))) }

func (l Lessons[T]) path(subject string) string { return filepath.Join(l.folder, subject+".json") }

// Get returns the zero lesson if there is none, or if it has expired.
func (l Lessons[T]) Get(subject string) T {
	var lesson, none T
	text, err := wholefile.Read(l.path(subject))
	if err != nil || json.Unmarshal(text, &lesson) != nil || time.Since(lesson.learnedAt()) > LessonsLast {
		return none
	}
	return lesson
}

// Put replaces a lesson.
func (l Lessons[T]) Put(subject string, lesson T) {
	text, _ := json.Marshal(lesson)
	err := os.MkdirAll(l.folder, 0o700)
	if err == nil {
		err = wholefile.Write(l.path(subject), text, 0o600)
	}
	if err != nil {
		slog.Debug("a lesson was not saved", "folder", l.folder, "error", err)
	}
}

// Forget removes a lesson, if there is one.
func (l Lessons[T]) Forget(subject string) { _ = os.Remove(l.path(subject)) }
