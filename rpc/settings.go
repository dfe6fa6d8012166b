package rpc

import (
	"cmp"
	"context"
	"encoding/json"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"sync"

	"go.lsp.dev/protocol"

	"condenser/experiments"
	"condenser/session/summary"
)

// The sources of the sidecar's own layers. Those of settings/set are named by the client.
const (
	sourceDefaults = "defaults"
	sourceFile     = "file"
	sourceClient   = "client"
)

// layers holds the settings from each source. mu guards them all, as the file's watcher changes one too.
type layers struct {
	mu       sync.Mutex
	defaults json.RawMessage
	file     experiments.File
	client   []experiments.Layer
	// reported is the last report that the client got.
	reported settingsReport
}

func (l *layers) resolve(client []experiments.Layer) experiments.Resolution {
	own := []experiments.Layer{{Source: sourceDefaults, Settings: l.defaults}, {Source: sourceFile, Settings: []byte(l.file.Text)}}
	return experiments.Resolve(slices.Concat(own, client)...)
}

func (l *layers) endpoint(client []experiments.Layer) summary.Endpoint {
	return summary.EndpointOf(l.resolve(client).Settings.Summarizer)
}

type settingsReport struct {
	Values   []experiments.Value   `json:"values"`
	Mistakes []experiments.Mistake `json:"mistakes"`
	// File is config.json's path, whether or not it exists.
	File string `json:"file"`
}

type settingsChange struct {
	Settings json.RawMessage `json:"settings"`
	// Replace drops what the client has set before.
	Replace bool `json:"replace"`
}

type settingsLayers struct {
	Layers []experiments.Layer `json:"layers"`
}

// configFile may be missing, now or later, if it is the data folder's.
func (s *server) configFile() (path string, optional bool) {
	usual := filepath.Join(s.options.DataDir, "config.json")
	path = cmp.Or(s.options.ConfigPath, usual)
	return path, path == usual
}

// startSettings applies the first settings, and follows the file from then on.
func (s *server) startSettings(defaults, settings json.RawMessage) {
	path, optional := s.configFile()
	first := experiments.File{}.Reread(path, optional)
	s.changeLayers(func(l *layers) { l.defaults, l.file = defaults, first })
	s.changeSettings(settingsChange{Settings: settings})
	s.tasks.KeepExpiring()
	go first.Watch(s.life, path, optional, func(file experiments.File) {
		s.changeLayers(func(l *layers) { l.file = file })
	})
}

// changeSettings lays settings over the client's earlier ones. If any is bad it replaces nothing, so a slip turns nothing off.
func (s *server) changeSettings(change settingsChange) {
	layer := experiments.Layer{Source: sourceClient, Settings: change.Settings}
	isSound := len(experiments.Resolve(layer).Mistakes) == 0
	s.changeLayers(func(l *layers) {
		l.client = append(l.client, layer)
		meant := l.client
		if change.Replace {
			meant = []experiments.Layer{layer}
		}
		if isSound {
			l.client = meant
		}
		s.asked = l.endpoint(meant)
	})
}

// setSettings replaces all of the client's layers.
func (s *server) setSettings(_ context.Context, p settingsLayers) (settingsReport, error) {
	return s.changeLayers(func(l *layers) { l.client, s.asked = p.Layers, l.endpoint(p.Layers) }), nil
}

func (s *server) getSettings(context.Context, noParams) (settingsReport, error) {
	s.layers.mu.Lock()
	defer s.layers.mu.Unlock()
	return s.layers.reported, nil
}

// changeLayers puts the changed layers in force, and tells the client what is new.
func (s *server) changeLayers(change func(*layers)) settingsReport {
	l := &s.layers
	l.mu.Lock()
	defer l.mu.Unlock()
	change(l)
	resolved := l.resolve(l.client)
	report := settingsReport{Values: resolved.Values(), Mistakes: resolved.Mistakes}
	report.File, _ = s.configFile()
	if l.file.Problem != "" {
		report.Mistakes = append(report.Mistakes, experiments.Mistake{Source: sourceFile, Message: l.file.Problem})
	}

	s.tasks.SetSettings(resolved.Settings)
	s.nameMistakes(report, l.reported.Mistakes)
	if l.reported.Values != nil && !reflect.DeepEqual(report, l.reported) {
		s.notify("settings/didChange", report)
	}
	l.reported = report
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
		case sourceClient:
			lines = append(lines, mistake.Message)
		case sourceFile:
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
