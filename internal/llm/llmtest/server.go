// Package llmtest is a loopback stand-in for a model provider, for tests. It speaks Anthropic Messages (on Vertex too),
// OpenAI chat, Responses and Gemini, streamed or not, and rejects what the provider would.
// It imports nothing of internal/wire, so that it can judge that package's output.
// Server.mu guards the script, the recorded requests and the channel that wakes those who wait for one.
//
//	server := llmtest.New(t, llmtest.Config{Key: "test-key", Window: 8000})
//	server.Script(llmtest.Reply{Status: 429}, llmtest.Reply{Text: "A summary."})
package llmtest

import (
	"cmp"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"condenser/internal/llm"
)

// DefaultText is the reply when none is scripted.
const DefaultText = "Goal: finish the task. The work so far went as planned. Next step: run the tests."

// patience only keeps a failing test from hanging.
const patience = 2 * time.Minute

// Config sets up a Server. The zero value takes any key and any size, and always answers DefaultText.
type Config struct {
	// Key, if set, must come as the API expects it.
	Key string
	// Window bounds the input plus, in Anthropic and chat, the output that was asked for, unless InputOnly is set.
	Window    int
	InputOnly bool
	// ListsWindow states the window in the list of models, as vLLM does.
	ListsWindow bool
	// MaxPictures and MaxBytes bound a request. Zero is Anthropic's own limit there, and none elsewhere.
	MaxPictures, MaxBytes int
	// Overflow replaces the API's own overflow error. See Overflows.
	Overflow func(limit, tokens int) Reply
	// Ratio is how many tokens the provider counts for each of o200k_base. Zero means 1.
	Ratio float64
	// Respond answers accepted requests once the script has run out. It may be called concurrently.
	Respond func(Request) Reply
	// NoUsage reports no usage, and NoStream answers in plain JSON even when a stream was asked for.
	NoUsage, NoStream bool
	// BindThinking makes Anthropic's signatures valid only after the very prefix that they were made under.
	BindThinking bool
}

// Reply scripts one answer.
type Reply struct {
	Text, Thinking string
	Calls          []Call
	// CutOff stops at the output limit, Refusal makes Text a refusal, and Broken drops the connection midway.
	CutOff, Refusal, Broken bool
	// Status answers with an error instead. Body defaults to the API's own for that status.
	Status int
	Body   string
	Header http.Header
	// StreamError is an error message that ends the stream after status 200.
	StreamError string
	// Delay and Stall hold the whole answer back, Stall until it is closed. Pause holds a stream after its first text.
	Delay        time.Duration
	Stall, Pause <-chan struct{}
	// Usage replaces the server's own count.
	Usage *llm.Usage
}

// Call is a tool call. Arguments is a JSON object; an empty ID is made up.
type Call struct {
	ID, Name, Arguments string
	// Input makes it a custom tool's call in Responses, which takes any text.
	Input string
	// Namespace is that of a function in Responses.
	Namespace string
}

// Server is a running stand-in. It is closed when the test ends.
type Server struct {
	// URL has no path. The APIs answer under any prefix, such as /v1.
	URL string

	t       testing.TB
	config  Config
	closing chan struct{}

	mu       sync.Mutex
	script   []Reply
	requests []Request
	changed  chan struct{}
}

// New starts a server on a loopback port.
func New(t testing.TB, config Config) *Server {
	config.Ratio = cmp.Or(config.Ratio, 1)
	s := &Server{t: t, config: config, closing: make(chan struct{}), changed: make(chan struct{})}
	listener := httptest.NewServer(s)
	s.URL = listener.URL
	t.Cleanup(func() {
		close(s.closing)
		listener.Close()
	})
	return s
}

// Endpoint addresses this server in the given API.
func (s *Server) Endpoint(api string) llm.Endpoint {
	return llm.Endpoint{API: api, BaseURL: s.URL + "/v1", Model: "test-model", Key: s.config.Key}
}

// Script queues replies for the next accepted requests.
func (s *Server) Script(replies ...Reply) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.script = append(s.script, replies...)
}

// Requests returns the model requests so far, rejected ones too, in order of arrival.
func (s *Server) Requests() []Request {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.requests)
}

// Rejections returns why each rejected request was. Scripted errors are not among them.
func (s *Server) Rejections() []string {
	var reasons []string
	for _, request := range s.Requests() {
		if request.Rejected != "" {
			reasons = append(reasons, request.Rejected)
		}
	}
	return reasons
}

// Wait returns the nth request, counting from 1, once it has arrived.
func (s *Server) Wait(n int) Request {
	s.t.Helper()
	return s.await(n, "arrive", func(Request) bool { return true })
}

// WaitCancelled returns once the client has hung up on the nth request while its reply was held back.
func (s *Server) WaitCancelled(n int) {
	s.t.Helper()
	s.await(n, "get cancelled", func(r Request) bool { return r.Cancelled })
}

func (s *Server) await(n int, what string, ready func(Request) bool) Request {
	s.t.Helper()
	deadline := time.After(patience)
	for {
		s.mu.Lock()
		requests, changed := slices.Clone(s.requests), s.changed
		s.mu.Unlock()
		if len(requests) >= n && ready(requests[n-1]) {
			return requests[n-1]
		}
		select {
		case <-changed:
		case <-deadline:
			s.t.Fatalf("model request %d did not %s; there were %d", n, what, len(requests))
		}
	}
}

// update changes the record under the lock, and wakes those who wait on it.
func (s *Server) update(change func()) {
	s.mu.Lock()
	defer s.mu.Unlock()
	change()
	close(s.changed)
	s.changed = make(chan struct{})
}

func (s *Server) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	body, err := io.ReadAll(r.Body)
	api := apiAt(r.URL.Path)
	switch {
	case err != nil:
		return
	case r.Method == http.MethodGet && strings.HasSuffix(r.URL.Path, "/models"):
		s.listModels(w)
		return
	case r.Method != http.MethodPost || api == "":
		writeError(w, llm.OpenAIChat, Reply{Status: http.StatusNotFound})
		return
	}

	request := readRequest(api, r, body, s.config.Ratio)
	reply, reason := s.judge(request)
	request.Rejected = reason
	decided := reason != "" || request.Counts
	s.update(func() {
		request.Number = len(s.requests) + 1
		s.requests = append(s.requests, request)
		if !decided && len(s.script) > 0 {
			reply, s.script, decided = s.script[0], s.script[1:], true
		}
	})
	switch {
	case decided:
	case s.config.Respond != nil:
		reply = s.config.Respond(request)
	default:
		reply = Reply{Text: DefaultText}
	}
	s.newAnswer(w, r, request, reply).write()
}

func apiAt(path string) string {
	path = strings.TrimSuffix(strings.TrimSuffix(path, "/count_tokens"), "/input_tokens")
	switch {
	case strings.Contains(path, "/publishers/anthropic/models/"):
		return llm.Anthropic
	case googleRoute.MatchString(path):
		return llm.Gemini
	case strings.HasSuffix(path, "/v1/messages") && !strings.Contains(path, "/v1/v1/"):
		return llm.Anthropic
	case strings.HasSuffix(path, "/chat/completions"):
		return llm.OpenAIChat
	case strings.HasSuffix(path, "/responses"):
		return llm.Responses
	}
	return ""
}

// reject returns a status 400 reply that gives the reason, and the reason itself.
func (r Request) reject(reason string) (Reply, string) {
	return Reply{Status: http.StatusBadRequest, Body: errorBody(r.API, http.StatusBadRequest, reason, "")}, reason
}

// judge returns the provider's rejection of the request and the reason for it, if there is one.
func (s *Server) judge(r Request) (Reply, string) {
	key := strings.TrimPrefix(r.Header.Get("Authorization"), "Bearer ")
	switch r.API {
	case llm.Anthropic:
		key = cmp.Or(r.Header.Get("X-Api-Key"), key)
	case llm.Gemini:
		key = cmp.Or(r.Header.Get("X-Goog-Api-Key"), key)
	}
	if s.config.Key != "" && key != s.config.Key {
		body := errorBody(r.API, http.StatusUnauthorized, "Incorrect API key provided: "+key, "invalid_api_key")
		return Reply{Status: http.StatusUnauthorized, Body: body}, "the key is wrong"
	}
	faults := slices.Concat(check(r.API, r.Body, false), r.parameterFaults(), r.callFaults(), r.signatureFaults(s.config.BindThinking))
	if len(faults) > 0 {
		return r.reject(strings.Join(faults, "; "))
	}
	if r.Counts {
		return Reply{}, ""
	}
	return s.refuseSize(r)
}
