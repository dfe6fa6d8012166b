// Package network reaches a provider the way that an agent does: through its proxy, trusting its certificate
// authorities, and showing its client certificate. It reads environment variables and the certificate files that
// they name, writes nothing, and has no locks.
package network

import (
	"cmp"
	"crypto/tls"
	"net/http"
	"net/url"
	"os"
	"strings"
	"sync"

	"golang.org/x/net/http/httpproxy"
)

// authorityVariables name files of certificates, or lists of folders of them, for Node, Codex, Python, curl and OpenSSL.
var authorityVariables = []string{"NODE_EXTRA_CA_CERTS", "CODEX_CA_CERTIFICATE", "REQUESTS_CA_BUNDLE", "CURL_CA_BUNDLE", "SSL_CERT_FILE", "SSL_CERT_DIR"}

// Settings are an agent's. They may hold passwords.
type Settings struct {
	Proxy httpproxy.Config
	// Authorities are trusted beside the system's. Each is the path of a PEM file or of a folder, under the name of its setting.
	Authorities map[string]string
	Client      ClientCertificate
	// Unverified is set where the user has turned off the agent's check of certificates.
	Unverified bool
}

// Read takes the settings from the variables that agents know.
func Read(variable func(name string) string) Settings {
	eitherCase := func(name string) string { return cmp.Or(variable(strings.ToLower(name)), variable(name)) }
	s := Settings{Authorities: map[string]string{}}
	s.Proxy = httpproxy.Config{
		HTTPProxy:  cmp.Or(eitherCase("HTTP_PROXY"), eitherCase("ALL_PROXY")),
		HTTPSProxy: cmp.Or(eitherCase("HTTPS_PROXY"), eitherCase("ALL_PROXY")),
		// Claude Code also takes spaces between the hosts.
		NoProxy: strings.Join(strings.Fields(strings.ReplaceAll(eitherCase("NO_PROXY"), ",", " ")), ","),
	}
	for _, name := range authorityVariables {
		if path := variable(name); path != "" {
			s.Authorities[name] = path
		}
	}
	s.Client = ClientCertificate{variable("CLAUDE_CODE_CLIENT_CERT"), variable("CLAUDE_CODE_CLIENT_KEY"), variable("CLAUDE_CODE_CLIENT_KEY_PASSPHRASE")}
	return s
}

// NewTransport follows the settings. It sends nothing for this machine through a proxy, and unpacks no reply unasked.
// An authority that can't be read is left out, as the agents leave it out: see Problems.
func NewTransport(s Settings) *http.Transport {
	transport, proxyFor := http.DefaultTransport.(*http.Transport).Clone(), s.Proxy.ProxyFunc()
	transport.DisableCompression = true
	transport.Proxy = func(request *http.Request) (*url.URL, error) { return proxyFor(request.URL) }
	transport.TLSClientConfig = &tls.Config{RootCAs: s.trusted(), InsecureSkipVerify: s.Unverified, GetClientCertificate: s.Client.offer}
	return transport
}

// FromEnvironment is the transport of a process that has started no agent, and so goes by its own variables.
var FromEnvironment = sync.OnceValue(func() *http.Transport { return NewTransport(Read(os.Getenv)) })
