package rpc

import (
	"context"
	"encoding/json"
	"reflect"
	"slices"
	"strings"
	"sync"

	"go.lsp.dev/jsonrpc2"
	"go.lsp.dev/protocol"

	"condenser/experiments"
	"condenser/session/summary"
)

// reporter is what the client is told of the settings. mu guards it, as the files' watcher reports too.
type reporter struct {
	mu sync.Mutex
	// folder is the workspace of the editor's window, and passedOver what was wrong in the settings that it shared.
	folder     string
	passedOver []experiments.Mistake
	// reported is the last report that the client got.
	reported settingsReport
}

type settingsReport struct {
	Values   []experiments.Value   `json:"values"`
	Mistakes []experiments.Mistake `json:"mistakes"`
	// File is config.json's path, whether or not it exists.
	File   string              `json:"file"`
	Scopes []experiments.Scope `json:"scopes"`
}

type settingsChange struct {
	Settings json.RawMessage `json:"settings"`
	// Replace drops what the client has set before.
	Replace bool `json:"replace"`
}

type settingsLayers struct {
	Layers []experiments.Layer `json:"layers"`
}

// startSettings applies the first settings, and follows the files from then on.
func (s *server) startSettings(defaults, settings json.RawMessage) {
	s.changeOrigin(func(o *experiments.Origin) {
		o.Defaults = experiments.Layer{Source: experiments.SourceDefaults, From: "the plugin's default", Settings: defaults}
	})
	s.changeSettings(settingsChange{Settings: settings})
	s.tasks.Sources().OnChange(func() { s.reportSettings() })
	s.reportSettings()
	s.tasks.Expiry.Start()
	s.tasks.WatchSettings()
}

func (s *server) changeOrigin(change func(*experiments.Origin)) {
	origin, _ := s.tasks.Sources().Origin()
	change(&origin)
	s.tasks.Sources().SetOrigin(origin)
}

// noteEndpoint notes the one that the client's layers name, which a key that follows is for.
func (s *server) noteEndpoint(layers ...experiments.Layer) {
	origin, _ := s.tasks.Sources().Origin()
	origin.Client = layers
	s.asked = summary.EndpointOf(s.tasks.Sources().WithoutEditors(origin).Summarizer)
}

// changeSettings lays settings over the client's earlier ones. If any is bad it replaces nothing, so a slip turns nothing off.
func (s *server) changeSettings(change settingsChange) {
	layer := experiments.Layer{Source: experiments.SourceClient, Settings: change.Settings}
	s.changeOrigin(func(o *experiments.Origin) {
		if !layer.IsEmpty() {
			o.Client = append(slices.Clip(o.Client), layer)
		}
		meant := o.Client
		if change.Replace {
			meant = []experiments.Layer{layer}
		}
		if len(experiments.Resolve(layer).Mistakes) == 0 {
			o.Client = meant
		}
		s.noteEndpoint(meant...)
	})
}

// setSettings replaces all of the client's layers.
func (s *server) setSettings(_ context.Context, p settingsLayers) (settingsReport, error) {
	s.noteEndpoint(p.Layers...)
	s.changeOrigin(func(o *experiments.Origin) { o.Client = p.Layers })
	return s.reportSettings(), nil
}

// shareSettings makes an editor's settings those of every process on the data folder.
func (s *server) shareSettings(_ context.Context, p experiments.Shared) (settingsReport, error) {
	if p.Editor.ID == "" || p.Editor.Name == "" {
		return settingsReport{}, jsonrpc2.NewError(jsonrpc2.InvalidParams, "editor must be {id, name}: give an id that lasts, and the name that users know")
	}
	s.noteEndpoint(experiments.Layer{Settings: p.User})
	s.changeOrigin(func(o *experiments.Origin) { o.Editor = p.Editor.ID })
	mistakes, err := s.tasks.Sources().Share(p)
	if err != nil {
		mistakes = append(mistakes, experiments.Mistake{Source: experiments.SourceUser, Message: err.Error()})
	}
	s.settings.mu.Lock()
	s.settings.folder, s.settings.passedOver = append(p.Folders, "")[0], mistakes
	s.settings.mu.Unlock()
	return s.reportSettings(), nil
}

// getSettings reports a task's settings or, with none named, those of a task that the client would begin.
func (s *server) getSettings(_ context.Context, p taskParams) (settingsReport, error) {
	report := s.reportSettings()
	if p.TaskID == "" {
		return report, nil
	}
	task, err := s.tasks.Snapshot(p.TaskID)
	if err == nil {
		resolved := s.tasks.SettingsOf(task)
		report.Values, report.File = resolved.Values(), resolved.File
	}
	return report, err
}

// reportSettings tells the client what is new.
func (s *server) reportSettings() settingsReport {
	r := &s.settings
	r.mu.Lock()
	defer r.mu.Unlock()
	resolved := s.tasks.Sources().Own(r.folder)
	report := settingsReport{resolved.Values(), append(slices.Clip(resolved.Mistakes), r.passedOver...), resolved.File, s.tasks.Sources().Scopes()}
	s.nameMistakes(report, r.reported.Mistakes)
	if r.reported.Values != nil && !reflect.DeepEqual(report, r.reported) {
		s.notify("settings/didChange", report)
	}
	r.reported = report
	return report
}

func (s *server) nameMistakes(report settingsReport, named []experiments.Mistake) {
	var lines []string
	for _, mistake := range report.Mistakes {
		isSame := func(other experiments.Mistake) bool {
			return other.Source == mistake.Source && other.Message == mistake.Message
		}
		if slices.ContainsFunc(named, isSame) {
			continue
		}
		switch mistake.Source {
		case experiments.SourceClient:
			lines = append(lines, mistake.Message)
		case experiments.SourceFile:
			lines = append(lines, report.File+": "+mistake.Message)
		default:
			lines = append(lines, mistake.Source+" settings: "+mistake.Message)
		}
	}
	if len(lines) == 0 {
		return
	}
	message := "Condenser applied all its settings but these: " + strings.Join(lines, "\n")
	s.log(protocol.MessageTypeError, message)
	s.notifyLSP(protocol.MethodWindowShowMessage, &protocol.ShowMessageParams{Type: protocol.MessageTypeError, Message: message})
}
