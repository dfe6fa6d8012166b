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

// door keeps others out, and maps the gateway's URL to the upstream's and back.
type door struct {
	address *address
	notices *notices
	proxy   httputil.ReverseProxy
}

// refusal is an answer of the gateway's own.
type refusal struct {
	status  int
	message string
}

func (r *refusal) Error() string { return r.message }

// write uses a shape that the SDKs of both Anthropic and OpenAI read.
func (r *refusal) write(w http.ResponseWriter) {
	if watched, ok := w.(*watchedReply); ok {
		watched.refusal = r.message
	}
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(r.status)
	detail := map[string]string{"type": "gateway_error", "message": "Condenser: " + r.message}
	_ = json.NewEncoder(w).Encode(map[string]any{"type": "error", "error": detail})
}

func newDoor(address *address, relay *relay) *door {
	d := &door{address: address, notices: relay.notices}
	d.proxy = httputil.ReverseProxy{
		Transport: relay, FlushInterval: -1,
		Rewrite: d.rewrite, ModifyResponse: d.checkRedirect, ErrorHandler: d.fail,
		// It would log each stream that breaks off, which the agent reports itself.
		ErrorLog: log.New(io.Discard, "", 0),
	}
	return d
}

func (d *door) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	if refused := d.admit(r); refused != nil {
		refused.write(w)
		return
	}
	d.proxy.ServeHTTP(w, r)
}

func (d *door) admit(r *http.Request) *refusal {
	secret, path, _ := strings.Cut(strings.TrimPrefix(r.URL.EscapedPath(), "/"), "/")
	switch host, origin := (&url.URL{Host: r.Host}).Hostname(), r.Header.Get("Origin"); {
	case host != loopback && !strings.EqualFold(host, "localhost"):
		return &refusal{http.StatusForbidden, "the gateway answers only to 127.0.0.1 and localhost."}
	case origin != "":
		return &refusal{http.StatusForbidden, "the gateway takes no requests from web pages."}
	case subtle.ConstantTimeCompare([]byte(secret), []byte(d.address.Secret)) != 1 || !d.covers("/"+path):
		return &refusal{http.StatusNotFound, "this is not the gateway's URL. Copy the whole of it again."}
	}
	return nil
}

// covers reports whether an escaped path lies under the upstream's.
func (d *door) covers(path string) bool {
	plain, _ := url.PathUnescape(path)
	segments := strings.FieldsFunc(plain, func(c rune) bool { return c == '/' || c == '\\' })
	return strings.HasPrefix(path+"/", d.address.upstream.EscapedPath()+"/") && !slices.Contains(segments, "..")
}

func (d *door) rewrite(r *httputil.ProxyRequest) {
	target := *d.address.upstream
	prefix := "/" + d.address.Secret
	target.Path, target.RawPath = strings.TrimPrefix(r.In.URL.Path, prefix), strings.TrimPrefix(r.In.URL.RawPath, prefix)
	target.RawQuery = strings.Trim(target.RawQuery+"&"+r.In.URL.RawQuery, "&")
	r.Out.URL, r.Out.Host = &target, ""
	// ReverseProxy takes these out.
	for _, name := range []string{"Forwarded", "X-Forwarded-For", "X-Forwarded-Host", "X-Forwarded-Proto"} {
		if values, ok := r.In.Header[name]; ok {
			r.Out.Header[name] = values
		}
	}
}

// checkRedirect withholds a redirect to another host, as clients would follow it with their X-Api-Key.
// One within the upstream is turned so that the client stays with the gateway.
func (d *door) checkRedirect(reply *http.Response) error {
	if reply.StatusCode/100 != 3 || reply.Header.Get("Location") == "" {
		return nil
	}
	upstream := d.address.upstream
	next, err := reply.Request.URL.Parse(reply.Header.Get("Location"))
	switch {
	case err != nil:
		return err
	case next.Scheme != upstream.Scheme || !strings.EqualFold(next.Host, upstream.Host):
		return &refusal{http.StatusBadGateway, fmt.Sprintf(
			"%s redirects to %s://%s, and your key was not sent there. If you trust it, make it the upstream.", upstream.Host, next.Scheme, next.Host)}
	case d.covers(next.EscapedPath()):
		reply.Header.Set("Location", "/"+d.address.Secret+next.RequestURI())
	default:
		reply.Header.Set("Location", next.String())
	}
	return nil
}

func (d *door) fail(w http.ResponseWriter, r *http.Request, err error) {
	if r.Context().Err() != nil {
		return
	}
	var refused *refusal
	if !errors.As(err, &refused) {
		remedy := "Check the upstream URL and your connection."
		if errors.As(err, new(x509.UnknownAuthorityError)) {
			remedy = "If your company has a certificate authority of its own, name its file in NODE_EXTRA_CA_CERTS or SSL_CERT_FILE, and start Condenser again."
		}
		refused = &refusal{http.StatusBadGateway, fmt.Sprintf("%s did not answer (%v). %s", d.address.upstream.Host, err, remedy)}
	}
	if refused != errUseHTTP {
		d.notices.tell("A request through the gateway failed: %s", refused.message)
	}
	refused.write(w)
}
