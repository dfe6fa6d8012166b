package rpc

import (
	"encoding/json"
	"errors"
	"slices"

	"go.lsp.dev/protocol"

	"condenser/experiments"
	"condenser/session"
)

type settingsChange struct {
	Settings json.RawMessage `json:"settings"`
	// Replace drops what the client has set before.
	Replace bool `json:"replace"`
}

// applySettings lays the client's settings over config.json and the defaults. A bad layer is named to the user.
// At the start it is left out; later the settings stay as they were.
func (s *server) applySettings(change settingsChange, starting bool) {
	settings, badDefaults := experiments.Default().With(s.defaults)
	var badFile error
	if s.options.ConfigPath != "" {
		settings, badFile = settings.WithFile(s.options.ConfigPath)
	}
	var earlier []json.RawMessage
	if !change.Replace {
		earlier = s.fromClient
	}
	for _, layer := range earlier {
		settings, _ = settings.With(layer) // each was taken before
	}
	settings, bad := settings.With(change.Settings)
	if err := errors.Join(badDefaults, badFile, bad); err != nil {
		message := "Condenser did not apply these settings: " + err.Error()
		s.log(protocol.MessageTypeError, message)
		s.notifyLSP(protocol.MethodWindowShowMessage, &protocol.ShowMessageParams{Type: protocol.MessageTypeError, Message: message})
	}
	s.asked = session.Endpoint{}
	if bad == nil {
		s.fromClient, s.asked = append(slices.Clip(earlier), change.Settings), session.EndpointOf(settings.Summarizer)
	}
	if bad == nil || starting {
		s.tasks.SetSettings(settings)
	}
}
