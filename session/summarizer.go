package session

import (
	"cmp"
	"context"
	"errors"
	"net/http"
	"os"
	"time"

	"condenser/experiments"
	"condenser/internal/llm"
	"condenser/internal/network"
	"condenser/session/summary"
)

// Access is what a client offers for summaries. It is held in memory only.
type Access struct {
	// Host reaches the client's own model for a task. HostModel is nil while the client offers none.
	Host      func(taskID string) llm.Client
	HostModel *Model
	// Key is used only while the settings name KeyFor.
	Key    string
	KeyFor Endpoint
	// Transport carries all calls to endpoints. Nil goes by this process's environment.
	Transport http.RoundTripper
}

func (a *Access) transport() http.RoundTripper {
	if a.Transport == nil {
		return network.FromEnvironment()
	}
	return a.Transport
}

// Endpoint is the part of the summarizer's settings that says where calls go.
type Endpoint struct{ provider, baseURL string }

// EndpointOf returns the endpoint that settings name.
func EndpointOf(settings experiments.Summarizer) Endpoint {
	return Endpoint{settings.Provider, settings.BaseURL}
}

// SetAccess replaces what the client offers.
func (m *Manager) SetAccess(access Access) { m.access.Store(&access) }

// summarizer is who would write a narrative now. With no connect it is the builtin.
type summarizer struct {
	settings experiments.Summarizer
	model    Model
	connect  func() llm.Client
}

func (s summarizer) name() string {
	if s.connect == nil {
		return experiments.ProviderBuiltin
	}
	return cmp.Or(s.model.ID, s.settings.Provider)
}

func (t *task) summarizer() summarizer {
	s, access := summarizer{settings: t.m.Settings().Summarizer}, t.m.access.Load()
	own := t.head.Model
	if w := t.window(t.m.Settings()); w.source != WindowDefault {
		own.ContextWindow = cmp.Or(w.input, w.size)
	}
	useEndpoint := func(endpoint llm.Endpoint) {
		if endpoint.UsesSubscription() {
			return
		}
		s.model = Model{ID: cmp.Or(s.settings.Model, endpoint.Model, own.ID)}
		if s.model.ID == own.ID {
			s.model.ContextWindow = own.ContextWindow
		}
		endpoint.Model, endpoint.Transport = s.model.ID, access.transport()
		s.connect = func() llm.Client { return llm.NewClient(endpoint) }
	}
	switch provider := s.settings.Provider; {
	case provider == experiments.ProviderAnthropic:
		useEndpoint(llm.Endpoint{API: llm.Anthropic, BaseURL: s.settings.BaseURL, Key: s.key(access, "ANTHROPIC_API_KEY")})
	case provider == experiments.ProviderOpenAI, provider == experiments.ProviderAuto && s.settings.BaseURL != "":
		useEndpoint(llm.Endpoint{API: llm.OpenAIChat, BaseURL: s.settings.BaseURL, Key: s.key(access, "OPENAI_API_KEY")})
	case provider == experiments.ProviderAuto && t.upstream != nil:
		useEndpoint(*t.upstream)
	case access.Host != nil && (provider == experiments.ProviderEditor || provider == experiments.ProviderAuto && access.HostModel != nil):
		if access.HostModel != nil {
			s.model = *access.HostModel
		}
		s.connect = func() llm.Client { return access.Host(t.id) }
	case provider == experiments.ProviderEditor:
		s.connect = func() llm.Client { return noEditor{} }
	}
	return s
}

// key reads the provider's usual variable only for the provider's own address, so that no key goes to another server.
func (s summarizer) key(access *Access, usual string) string {
	if s.settings.BaseURL != "" {
		usual = ""
	}
	offered := access.Key
	if access.KeyFor != EndpointOf(s.settings) {
		offered = ""
	}
	return cmp.Or(os.Getenv(s.settings.APIKeyEnv), offered, os.Getenv(usual))
}

type noEditor struct{}

func (noEditor) Generate(context.Context, llm.Request) (llm.Reply, error) {
	return llm.Reply{}, errors.New("no editor is connected here: set summarizer.provider to openai, anthropic or builtin")
}

func (s summarizer) open() summary.Model {
	known := llm.Nearest(s.model.ID)
	return summary.Model{
		Client: s.connect(), Name: s.name(), Prices: s.prices(),
		Window:    cmp.Or(s.settings.ContextWindow, s.model.ContextWindow, known.MaxInput, known.Window),
		MaxOutput: cmp.Or(s.model.MaxOutputTokens, known.MaxOutput),
	}
}

// prices are nil when unknown. A kin's would pass a guess off as a bill.
func (s summarizer) prices() *llm.Prices {
	if in, out := s.settings.InputPrice, s.settings.OutputPrice; in != nil && out != nil {
		return &llm.Prices{Input: *in, Output: *out, CacheRead: *in, CacheWrite: *in}
	}
	known, _ := llm.Lookup(s.model.ID)
	return known.Prices
}

// trialTimeout bounds a test of the summarizer, for which a person waits.
const trialTimeout = 30 * time.Second

// Trial is the outcome of TestSummarizer.
type Trial struct {
	Summarizer string        `json:"summarizer"`
	Text       string        `json:"text"`
	Cost       summary.Spend `json:"cost"`
}

// TestSummarizer makes one tiny call to the summarizer in the settings.
func (m *Manager) TestSummarizer(ctx context.Context) (trial Trial, err error) {
	s := (&task{m: m}).summarizer()
	trial.Summarizer = s.name()
	if s.connect == nil {
		trial.Text = "The builtin summarizer needs no model."
		return trial, nil
	}
	Slow(ctx)
	ctx, cancel := context.WithTimeout(ctx, min(seconds(s.settings.TimeoutSeconds), trialTimeout))
	defer cancel()
	trial.Text, trial.Cost, err = summary.Test(ctx, s.open())
	return trial, err
}
