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

// examination collects findings. Each check sets topic before it adds any.
type examination struct {
	Options
	topic    string
	findings []Finding
}

// Examine runs all checks.
func Examine(ctx context.Context, options Options) []Finding {
	e := &examination{Options: options}
	tasks := e.checkDataFolder()
	e.checkSettings()
	e.checkSummarizer(ctx)
	e.checkPlugins(ctx)
	e.checkAgents()
	e.checkPast(tasks)
	return e.findings
}

func (e *examination) add(level Level, remedy, format string, args ...any) {
	e.findings = append(e.findings, Finding{level, e.topic, fmt.Sprintf(format, args...), remedy})
}

func (e *examination) checkDataFolder() []archive.Listed {
	e.topic = "data folder"
	dir := e.Tasks.DataDir()
	const chooseAnother = "Mend its permissions or make room, or choose another with --data-dir or CONDENSER_DATA_DIR."
	switch err := tryWriting(dir); {
	case errors.Is(err, fs.ErrNotExist):
		e.add(OK, "", "%s will be made when it is first needed.", dir)
		return nil
	case err != nil:
		e.add(Error, chooseAnother, "%s can't be written to: %v.", dir, errors.Unwrap(err))
		return nil
	}
	listing, err := e.Tasks.List()
	if err != nil {
		e.add(Error, chooseAnother, "Its tasks can't be listed: %v.", err)
		return nil
	}
	var bytes int64
	for _, task := range listing.Tasks {
		bytes += task.Bytes
	}
	e.add(OK, "", "%s is writable, and takes %.1f MB. Tasks: %d, in %.1f MB.", dir, float64(sizeOf(dir))/1e6, len(listing.Tasks), float64(bytes)/1e6)
	if days := e.Tasks.Settings("").KeepDays; days > 0 {
		e.add(Info, "", "keepDays is %d: tasks unchanged for longer are deleted, unless they have a pin or a checkpoint.", days)
	} else if len(listing.Tasks) > 0 {
		e.add(Info, "To delete old ones, set keepDays, or run 'condenser prune'.", "Tasks are kept for ever.")
	}
	for _, problem := range listing.Problems {
		e.add(Warning, "Other tasks are not affected. 'condenser import' can bring this one back from its agent's log.", "%s.", problem)
	}
	return listing.Tasks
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

func (e *examination) checkSettings() {
	e.topic = "settings"
	for _, mistake := range e.Mistakes {
		e.add(Error, "Mend it in "+e.sourceOf(mistake)+".", "%s.", mistake.Message)
	}
	var states []string
	isOnEverywhere := true
	for _, scope := range e.Tasks.Sources().Scopes() {
		states = append(states, fmt.Sprintf("%s for %s (%s)", report.OnOrOff(scope.IsOn), scope.Tasks, scope.From))
		isOnEverywhere = isOnEverywhere && scope.IsOn
	}
	level, remedy, verdict := OK, "", "They are valid. "
	if !isOnEverywhere {
		level, remedy = Info, fmt.Sprintf(`To turn it on, set "autoCondenseContext": true where it is off, or else in %s.`, e.Tasks.Sources().Own().File)
	}
	if len(e.Mistakes) > 0 {
		verdict = ""
	}
	e.add(level, remedy, "%sAutomatic condensing is %s.", verdict, strings.Join(states, ", and "))
}

func (e *examination) sourceOf(mistake experiments.Mistake) string {
	if mistake.Source == experiments.SourceFile {
		return e.Tasks.Sources().Own().File
	}
	return "the editor's settings (" + mistake.Source + ")"
}

func (e *examination) checkSummarizer(ctx context.Context) {
	e.topic = "summarizer"
	settings, writers := e.Tasks.Settings("").Summarizer, e.Tasks.Summarizer().Writers().Text
	hasEndpoint := settings.BaseURL != "" || settings.Provider == experiments.ProviderOpenAI || settings.Provider == experiments.ProviderAnthropic
	if !hasEndpoint || !e.CallSummarizer {
		if failure := e.Tasks.Writers().Failure; failure != "" {
			e.add(Warning, "Choose it again to test it again. While it fails, the builtin stands in.", "The summarizer failed its last test: %s.", strings.TrimSuffix(failure, "."))
			return
		}
		e.add(OK, "", "%s", writers)
		return
	}
	if settings.APIKeyEnv != "" && os.Getenv(settings.APIKeyEnv) == "" {
		e.add(Warning, "Set it where Condenser starts, or change summarizer.apiKeyEnv.", "The variable %s, which should hold its key, is not set.", settings.APIKeyEnv)
	}
	if settings.Model == "" {
		e.add(Info, "Set summarizer.model to have it tried.", "%s", writers)
		return
	}
	slow.Begin(ctx)
	if _, err := e.Tasks.TestSummarizer(ctx); err != nil {
		e.add(Warning, "Check summarizer.baseUrl, summarizer.model and the key. Until then the builtin stands in.", "A trial call failed: %v.", err)
		return
	}
	e.add(OK, "", "%s It answered a trial call.", writers)
}
