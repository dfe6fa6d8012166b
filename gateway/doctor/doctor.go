// Package doctor checks a user's set-up and lists recent problems, each with its remedy.
//
// It reads tasks, runs and gateway health, and creates only temporary files that it removes again. Its one network call
// is the optional trial of the configured summarizer. However, an installed agent may be started to report its version or its
// organization's policy, and then contacts its own vendor. The package has no shared state and no locks.
package doctor

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"strings"

	"condenser/experiments"
	"condenser/internal/slow"
	"condenser/session"
	"condenser/session/archive"
	"condenser/session/report"
)

// Level is how much a finding matters.
type Level string

const (
	OK      Level = "ok"
	Info    Level = "info"
	Warning Level = "warning"
	// Error marks what keeps Condenser from working.
	Error Level = "error"
)

// Finding is one line of the report. Warnings and errors have a remedy.
type Finding struct {
	Level   Level  `json:"level"`
	Topic   string `json:"topic"`
	Message string `json:"message"`
	Remedy  string `json:"remedy,omitempty"`
}

// Options say what to examine.
type Options struct {
	// Tasks gives the data folder and the current settings. Mistakes are the invalid settings that were ignored.
	Tasks    *session.Manager
	Mistakes []experiments.Mistake
	// CallSummarizer allows one small trial call to the summarizer.
	CallSummarizer bool
}

// Examine runs all checks.
func Examine(ctx context.Context, o Options) []Finding {
	dataDir := o.Tasks.DataDir()
	listing, unlisted := o.Tasks.List()
	return slices.Concat(
		checkDataFolder(o.Tasks, listing, unlisted).on("data folder"),
		checkSettings(o.Tasks.Sources(), o.Mistakes).on("settings"),
		checkSummarizer(ctx, o.Tasks, o.CallSummarizer).on("summarizer"),
		checkPlugins(ctx, dataDir),
		checkAgents(dataDir).on("agents"),
		checkPast(o.Tasks, listing.Tasks).on("seen lately"),
	)
}

// findings are those of one check.
type findings []Finding

func finding(level Level, remedy, format string, args ...any) findings {
	return findings{{Level: level, Message: fmt.Sprintf(format, args...), Remedy: remedy}}
}

func (found *findings) add(level Level, remedy, format string, args ...any) {
	*found = append(*found, finding(level, remedy, format, args...)...)
}

func (found findings) on(topic string) []Finding {
	for i := range found {
		found[i].Topic = topic
	}
	return found
}

func checkDataFolder(tasks *session.Manager, listing archive.Listing, unlisted error) (found findings) {
	dir := tasks.DataDir()
	const chooseAnother = "Mend its permissions or make room, or choose another with --data-dir or CONDENSER_DATA_DIR."
	switch err := tryWriting(dir); {
	case errors.Is(err, fs.ErrNotExist):
		return finding(OK, "", "%s will be made when it is first needed.", dir)
	case err != nil:
		return finding(Error, chooseAnother, "%s can't be written to: %v.", dir, errors.Unwrap(err))
	case unlisted != nil:
		return finding(Error, chooseAnother, "Its tasks can't be listed: %v.", unlisted)
	}
	var bytes int64
	for _, task := range listing.Tasks {
		bytes += task.Bytes
	}
	found.add(OK, "", "%s is writable, and takes %.1f MB. Tasks: %d, in %.1f MB.", dir, float64(sizeOf(dir))/1e6, len(listing.Tasks), float64(bytes)/1e6)
	if days := tasks.Settings("").KeepDays; days > 0 {
		found.add(Info, "", "keepDays is %d: tasks unchanged for longer are deleted, unless they have a pin or a checkpoint.", days)
	} else if len(listing.Tasks) > 0 {
		found.add(Info, "To delete old ones, set keepDays, or run 'condenser prune'.", "Tasks are kept for ever.")
	}
	for _, problem := range listing.Problems {
		found.add(Warning, "Other tasks are not affected. 'condenser import' can bring this one back from its agent's log.", "%s.", problem)
	}
	return found
}

// sizeOf leaves out what can't be read.
func sizeOf(dir string) (bytes int64) {
	folder := os.DirFS(dir)
	_ = fs.WalkDir(folder, ".", func(path string, _ fs.DirEntry, _ error) error {
		if info, err := fs.Lstat(folder, path); err == nil && info.Mode().IsRegular() {
			bytes += info.Size()
		}
		return nil
	})
	return bytes
}

func tryWriting(dir string) error {
	file, err := os.CreateTemp(dir, "doctor-")
	if err != nil {
		return err
	}
	defer os.Remove(file.Name())
	defer file.Close()
	_, err = file.WriteString("Is there room?")
	return err
}

func checkSettings(sources *experiments.Sources, mistakes []experiments.Mistake) (found findings) {
	file := sources.Own().File
	for _, mistake := range mistakes {
		place := file
		if mistake.Source != experiments.SourceFile {
			place = "the editor's settings (" + mistake.Source + ")"
		}
		found.add(Error, "Mend it in "+place+".", "%s.", mistake.Message)
	}
	var states []string
	isOnEverywhere := true
	for _, scope := range sources.Scopes() {
		states = append(states, fmt.Sprintf("%s for %s (%s)", report.OnOrOff(scope.IsOn), scope.Tasks, scope.From))
		isOnEverywhere = isOnEverywhere && scope.IsOn
	}
	level, remedy, verdict := OK, "", "They are valid. "
	if !isOnEverywhere {
		level, remedy = Info, fmt.Sprintf(`To turn it on, set "autoCondenseContext": true where it is off, or else in %s.`, file)
	}
	if len(mistakes) > 0 {
		verdict = ""
	}
	found.add(level, remedy, "%sAutomatic condensing is %s.", verdict, strings.Join(states, ", and "))
	return found
}

func checkSummarizer(ctx context.Context, tasks *session.Manager, mayCall bool) (found findings) {
	settings, writers := tasks.Settings("").Summarizer, tasks.Summarizer().Writers().Text
	hasEndpoint := settings.BaseURL != "" || settings.Provider == experiments.ProviderOpenAI || settings.Provider == experiments.ProviderAnthropic
	if !hasEndpoint || !mayCall {
		if failure := tasks.Writers().Failure; failure != "" {
			return finding(Warning, "Choose it again to test it again. While it fails, the builtin stands in.", "The summarizer failed its last test: %s.", strings.TrimSuffix(failure, "."))
		}
		return finding(OK, "", "%s", writers)
	}
	if settings.APIKeyEnv != "" && os.Getenv(settings.APIKeyEnv) == "" {
		found.add(Warning, "Set it where Condenser starts, or change summarizer.apiKeyEnv.", "The variable %s, which should hold its key, is not set.", settings.APIKeyEnv)
	}
	if settings.Model == "" {
		return append(found, finding(Info, "Set summarizer.model to have it tried.", "%s", writers)...)
	}
	slow.Begin(ctx)
	if _, err := tasks.TestSummarizer(ctx); err != nil {
		return append(found, finding(Warning, "Check summarizer.baseUrl, summarizer.model and the key. Until then the builtin stands in.", "A trial call failed: %v.", err)...)
	}
	return append(found, finding(OK, "", "%s It answered a trial call.", writers)...)
}
