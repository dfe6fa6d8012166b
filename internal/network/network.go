// Package network reaches a provider the way that an agent does: through its proxy, trusting its certificate
// authorities, and showing its client certificate. It reads environment variables and the certificate files that
// they name, writes nothing, and has no locks.
package network

import (
	"cmp"
	"crypto/tls"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"golang.org/x/net/http/httpproxy"
)

// Variables are the names under which a program looks for certificates. It may have only some.
// The Authority's value is a file, or a list of folders.
type Variables struct{ Authority, Client, Key, Passphrase string }

// usualVariables are those of Node, Python, curl and OpenSSL.
var usualVariables = []Variables{
	{Authority: "NODE_EXTRA_CA_CERTS"}, {Authority: "REQUESTS_CA_BUNDLE"}, {Authority: "CURL_CA_BUNDLE"}, {Authority: "SSL_CERT_FILE"}, {Authority: "SSL_CERT_DIR"},
}

// Settings are an agent's. They may hold passwords.
type Settings struct {
	Proxy httpproxy.Config
	// Authorities are trusted beside the system's. Each is the path of a PEM file or of a folder, under the name of its setting.
	Authorities map[string]string
	Client      ClientCertificate
	// Unverified is set where the user has turned off the agent's check of certificates.
	Unverified bool
}

// Read takes the settings from the variables that most programs know, and from the agents' own.
func Read(variable func(name string) string, own ...Variables) Settings {
	eitherCase := func(name string) string { return cmp.Or(variable(strings.ToLower(name)), variable(name)) }
	s := Settings{Authorities: map[string]string{}}
	s.Proxy = httpproxy.Config{
		HTTPProxy:  cmp.Or(eitherCase("HTTP_PROXY"), eitherCase("ALL_PROXY")),
		HTTPSProxy: cmp.Or(eitherCase("HTTPS_PROXY"), eitherCase("ALL_PROXY")),
		// Some agents also take spaces between the hosts.
		NoProxy: strings.Join(strings.Fields(strings.ReplaceAll(eitherCase("NO_PROXY"), ",", " ")), ","),
	}
	for _, names := range slices.Concat(usualVariables, own) {
		if path := variable(names.Authority); names.Authority != "" && path != "" {
			s.Authorities[names.Authority] = path
		}
		if file := variable(names.Client); names.Client != "" && file != "" {
			s.Client = ClientCertificate{file, variable(names.Key), variable(names.Passphrase)}
		}
	}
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
