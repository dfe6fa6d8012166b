package gateway

import (
	"crypto/subtle"
	"crypto/x509"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"log"
	"net/http"
	"net/http/httputil"
	"net/url"
	"slices"
	"strings"
)

// proxy is the gateway's HTTP handler. It rejects unauthorized requests, and maps the gateway's URL to the upstream's and back.
type proxy struct {
	address *address
	*relay
}

// refusal is an error response that comes from the gateway, not from the upstream.
type refusal struct {
	status  int
	message string
}

func (r *refusal) Error() string { return r.message }

// write sends the refusal as JSON that the SDKs of both Anthropic and OpenAI can parse.
func (r *refusal) write(w http.ResponseWriter) {
	if recorder, ok := w.(*replyRecorder); ok {
		recorder.refusal = r.message
	}
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(r.status)
	detail := map[string]string{"type": "gateway_error", "message": "Condenser: " + r.message}
	_ = json.NewEncoder(w).Encode(map[string]any{"type": "error", "error": detail})
}

// quiet keeps ReverseProxy from logging every broken stream, which the agent already reports.
var quiet = log.New(io.Discard, "", 0)

func (p *proxy) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	x := &exchange{relay: p.relay}
	defer x.buffer.release()
	// Agents probe optional routes with other methods, and a failure there is no problem.
	if r.Method != http.MethodPost {
		p.forward(w, r, x)
		return
	}
	x.recorder = p.monitor.newRecorder(w)
	defer x.recorder.finish(r.Context())
	p.forward(x.recorder, r, x)
	x.recorder.isWhole = true
}

func (p *proxy) forward(w http.ResponseWriter, r *http.Request, x *exchange) {
	if refused := p.authorize(r); refused != nil {
		refused.write(w)
		return
	}
	reverse := httputil.ReverseProxy{Transport: x, Rewrite: p.rewrite, ModifyResponse: p.checkRedirect, ErrorHandler: p.handleError, ErrorLog: quiet}
	reverse.ServeHTTP(w, r)
}

// authorize returns nil for a request that is addressed to loopback, comes from no web page and has the URL's secret.
func (p *proxy) authorize(r *http.Request) *refusal {
	secret, path, _ := strings.Cut(strings.TrimPrefix(r.URL.EscapedPath(), "/"), "/")
	switch host, origin := (&url.URL{Host: r.Host}).Hostname(), r.Header.Get("Origin"); {
	case host != loopback && !strings.EqualFold(host, "localhost"):
		return &refusal{http.StatusForbidden, "the gateway answers only to 127.0.0.1 and localhost."}
	case origin != "":
		return &refusal{http.StatusForbidden, "the gateway takes no requests from web pages."}
	case subtle.ConstantTimeCompare([]byte(secret), []byte(p.address.Secret)) != 1 || !p.isUnderUpstream("/"+path):
		return &refusal{http.StatusNotFound, "this is not the gateway's URL. Copy the whole of it again."}
	}
	return nil
}

// isUnderUpstream reports whether an escaped path lies under the upstream's.
func (p *proxy) isUnderUpstream(path string) bool {
	plain, _ := url.PathUnescape(path)
	segments := strings.FieldsFunc(plain, func(c rune) bool { return c == '/' || c == '\\' })
	return strings.HasPrefix(path+"/", p.address.upstream.EscapedPath()+"/") && !slices.Contains(segments, "..")
}

func (p *proxy) rewrite(r *httputil.ProxyRequest) {
	target := *p.address.upstream
	prefix := "/" + p.address.Secret
	target.Path, target.RawPath = strings.TrimPrefix(r.In.URL.Path, prefix), strings.TrimPrefix(r.In.URL.RawPath, prefix)
	target.RawQuery = strings.Trim(target.RawQuery+"&"+r.In.URL.RawQuery, "&")
	r.Out.URL, r.Out.Host = &target, ""
	// ReverseProxy strips these headers, so put the agent's back.
	for _, name := range []string{"Forwarded", "X-Forwarded-For", "X-Forwarded-Host", "X-Forwarded-Proto"} {
		if values, ok := r.In.Header[name]; ok {
			r.Out.Header[name] = values
		}
	}
}

// checkRedirect blocks a redirect to another host, because clients would send their X-Api-Key there.
// A redirect within the upstream is rewritten to the gateway's URL.
func (p *proxy) checkRedirect(reply *http.Response) error {
	if reply.StatusCode/100 != 3 || reply.Header.Get("Location") == "" {
		return nil
	}
	upstream := p.address.upstream
	next, err := reply.Request.URL.Parse(reply.Header.Get("Location"))
	switch {
	case err != nil:
		return err
	case next.Scheme != upstream.Scheme || !strings.EqualFold(next.Host, upstream.Host):
		return &refusal{http.StatusBadGateway, fmt.Sprintf(
			"%s redirects to %s://%s, and your key was not sent there. If you trust it, make it the upstream.", upstream.Host, next.Scheme, next.Host)}
	case p.isUnderUpstream(next.EscapedPath()):
		reply.Header.Set("Location", "/"+p.address.Secret+next.RequestURI())
	default:
		reply.Header.Set("Location", next.String())
	}
	return nil
}

func (p *proxy) handleError(w http.ResponseWriter, r *http.Request, err error) {
	if r.Context().Err() != nil {
		return
	}
	refused, isRefusal := errors.AsType[*refusal](err)
	if !isRefusal {
		remedy := "Check the upstream URL and your connection."
		if errors.As(err, new(x509.UnknownAuthorityError)) {
			remedy = "If your company has a certificate authority of its own, name its file in NODE_EXTRA_CA_CERTS or SSL_CERT_FILE, and start Condenser again."
		}
		refused = &refusal{http.StatusBadGateway, fmt.Sprintf("%s did not answer (%v). %s", p.address.upstream.Host, err, remedy)}
	}
	if refused != errUseHTTP {
		p.notices.tell("A request through the gateway failed: %s", refused.message)
	}
	refused.write(w)
}
