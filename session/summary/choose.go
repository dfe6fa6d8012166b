package summary

import (
	"cmp"
	"context"
	"errors"
	"net/http"
	"os"
	"time"

	"condenser/experiments"
	"condenser/internal/agent"
	"condenser/internal/llm"
	"condenser/session/archive"
)

// Access is what a client offers for summaries. It is held in memory only.
type Access struct {
	// Host reaches the client's own model for a task. HostModel is nil while the client offers none.
	Host      func(taskID string) llm.Client
	HostModel *archive.Model
	// Key is used only while the settings name KeyFor.
	Key    string
	KeyFor Endpoint
	// Transport carries all calls to endpoints. Nil goes by this process's environment.
	Transport http.RoundTripper
}

// RoundTripper is the Transport, or its default.
func (a *Access) RoundTripper() http.RoundTripper {
	if a.Transport == nil {
		return agent.Transport()
	}
	return a.Transport
}

// Endpoint is the part of the summarizer's settings that says where calls go.
type Endpoint struct{ provider, baseURL string }

// EndpointOf returns the endpoint that settings name.
func EndpointOf(settings experiments.Summarizer) Endpoint {
	return Endpoint{settings.Provider, settings.BaseURL}
}

// Summarizer is who would write a narrative now: a model, or else the builtin.
type Summarizer struct {
	settings experiments.Summarizer
	model    archive.Model
	// connect is nil for the builtin.
	connect func() llm.Client
}

// Name is the model's, or else its provider's.
func (s Summarizer) Name() string {
	if !s.UsesModel() {
		return experiments.ProviderBuiltin
	}
	return cmp.Or(s.model.ID, s.settings.Provider)
}

// Subject tells it from every other summarizer.
func (s Summarizer) Subject() string {
	return archive.Subject(s.settings.Provider + " " + s.settings.BaseURL + " " + s.Name())
}

// UsesModel is false for the builtin.
func (s Summarizer) UsesModel() bool { return s.connect != nil }

// Timeout is how long a job may go without a usable reply.
func (s Summarizer) Timeout() time.Duration { return seconds(s.settings.TimeoutSeconds) }

// Patience is how long a request that doesn't fit waits for a job.
func (s Summarizer) Patience() time.Duration { return seconds(s.settings.WaitSeconds) }

func seconds(count float64) time.Duration { return time.Duration(count * float64(time.Second)) }

// Own is what a task offers for its summaries: its model, with the window if that is known, and where its requests go.
// It is zero for no task in particular.
type Own struct {
	TaskID   string
	Model    archive.Model
	Upstream *llm.Endpoint
	// HasPlugin says that the client is inside the task's agent, and can call the task's own model.
	HasPlugin bool
}

// Choose follows the settings, as far as the access allows.
func Choose(settings experiments.Summarizer, access *Access, own Own) Summarizer {
	s := Summarizer{settings: settings}
	useEndpoint := func(endpoint llm.Endpoint) {
		if endpoint.UsesSubscription() {
			return
		}
		s.model = archive.Model{ID: cmp.Or(s.settings.Model, endpoint.Model, own.Model.ID)}
		if s.model.ID == own.Model.ID {
			s.model.ContextWindow = own.Model.ContextWindow
		}
		endpoint.Model, endpoint.Transport = s.model.ID, access.RoundTripper()
		s.connect = func() llm.Client { return llm.NewClient(endpoint) }
	}
	switch provider := s.settings.Provider; {
	case provider == experiments.ProviderAnthropic:
		useEndpoint(llm.Endpoint{API: llm.Anthropic, BaseURL: s.settings.BaseURL, Key: s.key(access, "ANTHROPIC_API_KEY")})
	case provider == experiments.ProviderOpenAI, provider == experiments.ProviderAuto && s.settings.BaseURL != "":
		useEndpoint(llm.Endpoint{API: llm.OpenAIChat, BaseURL: s.settings.BaseURL, Key: s.key(access, "OPENAI_API_KEY")})
	case provider == experiments.ProviderAuto && own.Upstream != nil:
		useEndpoint(*own.Upstream)
	case provider == experiments.ProviderAuto && own.HasPlugin && access.Host != nil:
		s.model = own.Model
		s.connect = func() llm.Client { return access.Host(own.TaskID) }
	case access.Host != nil && (provider == experiments.ProviderEditor || provider == experiments.ProviderAuto && access.HostModel != nil):
		if access.HostModel != nil {
			s.model = *access.HostModel
		}
		s.connect = func() llm.Client { return access.Host(own.TaskID) }
	case provider == experiments.ProviderEditor:
		s.connect = func() llm.Client { return noEditor{} }
	}
	return s
}

// key reads the provider's usual variable only for the provider's own address, so that no key goes to another server.
func (s Summarizer) key(access *Access, usual string) string {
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

func (s Summarizer) open() Model {
	known := llm.Nearest(s.model.ID)
	_, isListed := llm.Lookup(s.model.ID)
	return Model{
		Client: s.connect(), Name: s.Name(), Prices: s.Prices(), Timeout: s.Timeout(), IsHosted: isListed && s.settings.ContextWindow == 0,
		Window:    cmp.Or(s.settings.ContextWindow, s.model.ContextWindow, known.MaxInput, known.Window),
		MaxOutput: cmp.Or(s.model.MaxOutputTokens, known.MaxOutput),
	}
}

// Prices are nil when unknown. A kin's would pass a guess off as a bill.
func (s Summarizer) Prices() *llm.Prices {
	if in, out := s.settings.InputPrice, s.settings.OutputPrice; in != nil && out != nil {
		return &llm.Prices{Input: *in, Output: *out, CacheRead: *in, CacheWrite: *in}
	}
	known, _ := llm.Lookup(s.model.ID)
	return known.Prices
}

// trialTimeout bounds a test of the summarizer, for which a person waits.
const trialTimeout = 30 * time.Second

// Trial is the outcome of a Test.
type Trial struct {
	Summarizer string        `json:"summarizer"`
	Text       string        `json:"text"`
	Cost       archive.Calls `json:"cost"`
}

// Test makes one tiny call to the model.
func (s Summarizer) Test(ctx context.Context) (trial Trial, err error) {
	trial.Summarizer = s.Name()
	if s.connect == nil {
		trial.Text = "The builtin summarizer needs no model."
		trial.Cost.Dollars = new(0.0)
		return trial, nil
	}
	ctx, cancel := context.WithTimeout(ctx, min(s.Timeout(), trialTimeout))
	defer cancel()
	trial.Text, trial.Cost, err = Test(ctx, s.open())
	return trial, err
}
