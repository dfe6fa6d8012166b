package summary

import (
	"cmp"
	"fmt"
	"net/url"

	"condenser/experiments"
)

// Writers says who writes narratives under the settings in force, and who pays.
type Writers struct {
	// Name is a few words, and Text whole sentences.
	Name string `json:"name"`
	Text string `json:"text"`
	// Failure is why its last test failed, unless it has worked since.
	Failure string `json:"failure,omitempty"`
}

// Writers describes the summarizer for every kind of task. A test of it can speak only for those with no upstream.
func (s Summarizer) Writers() Writers {
	own := s.payer()
	if s.settings.Provider != experiments.ProviderAuto || s.settings.BaseURL != "" {
		return Writers{Name: s.Name(), Text: "Summaries are written by " + own + "."}
	}
	upstream := "that agent's own model"
	if s.settings.Model != "" {
		upstream = s.settings.Model + " at that agent's provider"
	}
	return Writers{
		Name: cmp.Or(s.settings.Model, "the agent's model") + ", else " + s.Name(),
		Text: fmt.Sprintf("For a connected agent, summaries are written by %s, and billed to the agent's key. For other tasks they are written by %s.", upstream, own),
	}
}

// payer names the model and the payer, for a task with no upstream.
func (s Summarizer) payer() string {
	provider := s.settings.Provider
	address, _ := url.Parse(s.settings.BaseURL) // the settings have checked it
	model := cmp.Or(s.model.ID, "each task's own model")
	switch {
	case s.connect == nil:
		return "the builtin, which calls no model and costs nothing"
	case provider == experiments.ProviderEditor, provider == experiments.ProviderAuto && s.settings.BaseURL == "":
		return cmp.Or(s.model.ID, "a model") + " in the editor, and count against your plan for it"
	case s.settings.BaseURL != "":
		return fmt.Sprintf("%s at %s, and billed to the key that you gave for it", model, address.Host)
	case provider == experiments.ProviderAnthropic:
		return model + " at Anthropic, and billed to your Anthropic key"
	}
	return model + " at OpenAI, and billed to your OpenAI key"
}
