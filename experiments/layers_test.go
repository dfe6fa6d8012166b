package experiments

import (
	"fmt"
	"strings"
	"testing"
)

func resolve(texts ...string) Resolution {
	var layers []Layer
	for i, text := range texts {
		layers = append(layers, Layer{Source: fmt.Sprint("layer", i+1), Settings: []byte(text)})
	}
	return Resolve(layers...)
}

func TestABadValueIsPassedOverAndEachValueNamesItsSource(t *testing.T) {
	r := resolve(
		`{"threshold": 0.6, "condenser": {"summarizer": {"model": "small"}}, "modelThresholds": {"old": 0.5}}`,
		`{"threshold": 80, "autoCondenseContext": true, "modelThresholds": {"good": 0.4, "bad": 40}}`,
		`[]`,
	)
	got := map[string]string{}
	for _, value := range r.Values() {
		got[value.Name] = fmt.Sprint(value.Value, " from ", value.Source)
	}
	for name, want := range map[string]string{
		"threshold": "0.6 from layer1", "summarizer.model": "small from layer1", "autoCondenseContext": "true from layer2",
		"modelThresholds": "map[good:0.4] from layer2", "target": "0.2 from default", "summarizer.baseUrl": "<nil> from default",
	} {
		if got[name] != want {
			t.Errorf("%s is %s, want %s", name, got[name], want)
		}
	}
	var mistakes []string
	for _, mistake := range r.Mistakes {
		mistakes = append(mistakes, mistake.Source+":"+mistake.Name)
	}
	if got := strings.Join(mistakes, " "); got != "layer2:modelThresholds layer2:threshold layer3:" {
		t.Errorf("mistakes: %s", got)
	}
}

func TestASlipInTheSummarizersAddressNeverSendsAConversationElsewhere(t *testing.T) {
	for _, slip := range []string{`"summarizer.baseUrl": "localhost:11434"`, `"summarizer.baseURL": "http://localhost"`, `"baseUrl": "http://localhost"`, `"summarizer.url": "http://localhost"`} {
		r := resolve(`{"summarizer.provider": "openai", ` + slip + `}`)
		if r.Settings.Summarizer.Provider != ProviderBuiltin || !strings.Contains(r.Mistakes[0].Message, "builtin") {
			t.Errorf("with %s the provider is %s, and the user hears %v", slip, r.Settings.Summarizer.Provider, r.Mistakes)
		}
	}
}

func TestASourceMendsAMistakeBySendingTheSettingAgain(t *testing.T) {
	r := Resolve(Layer{Source: "client", Settings: []byte(`{"summarizer": {"provider": "openai", "baseUrl": "x"}}`)}, Layer{Source: "client", Settings: []byte(`{"summarizer.baseUrl": "http://localhost"}`)})
	if len(r.Mistakes) > 0 || r.Settings.Summarizer.Provider != ProviderOpenAI {
		t.Errorf("the provider is %s, with the mistakes %v", r.Settings.Summarizer.Provider, r.Mistakes)
	}
}
