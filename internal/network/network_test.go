package network

import (
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"encoding/pem"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

type variables = map[string]string

func settingsOf(given variables) Settings {
	return Read(func(name string) string { return given[name] }, Variables{Authority: "CODEX_CA_CERTIFICATE"})
}

func writePEM(t *testing.T, path string, blocks ...*pem.Block) string {
	var text []byte
	for _, block := range blocks {
		text = append(text, pem.EncodeToMemory(block)...)
	}
	if err := os.WriteFile(path, text, 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func reaches(transport *http.Transport, server *httptest.Server) bool {
	defer transport.CloseIdleConnections()
	reply, err := (&http.Client{Transport: transport}).Get(server.URL)
	return err == nil && reply.Body.Close() == nil
}

func TestEachAgentsAuthorityIsTrusted(t *testing.T) {
	server := httptest.NewTLSServer(http.NotFoundHandler())
	defer server.Close()
	folder := t.TempDir()
	file := writePEM(t, filepath.Join(folder, "company.pem"), &pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw})
	for name, path := range (variables{
		"NODE_EXTRA_CA_CERTS": file, "CODEX_CA_CERTIFICATE": file, "REQUESTS_CA_BUNDLE": file, "CURL_CA_BUNDLE": file, "SSL_CERT_FILE": file, "SSL_CERT_DIR": folder,
	}) {
		if settings := settingsOf(variables{name: path}); !reaches(NewTransport(settings), server) || len(settings.Problems()) > 0 {
			t.Errorf("%s is not trusted: %q", name, settings.Problems())
		}
	}
	if reaches(NewTransport(settingsOf(nil)), server) {
		t.Error("an authority that nobody named is trusted")
	}
}

func TestAClientCertificateIsReadForEachConnection(t *testing.T) {
	server := httptest.NewUnstartedServer(http.NotFoundHandler())
	server.TLS = &tls.Config{ClientAuth: tls.RequireAnyClientCert}
	server.StartTLS()
	defer server.Close()
	file := filepath.Join(t.TempDir(), "client.pem")
	settings := Settings{Unverified: true, Client: ClientCertificate{File: file, Passphrase: "open sesame"}}
	transport := NewTransport(settings)
	if problems := strings.Join(settings.Problems(), " "); reaches(transport, server) || !strings.Contains(problems, file) {
		t.Errorf("with no file, the problems are %q", problems)
	}

	key, _ := x509.MarshalPKCS8PrivateKey(server.TLS.Certificates[0].PrivateKey)
	encrypted, _ := x509.EncryptPEMBlock(rand.Reader, "PRIVATE KEY", key, []byte("open sesame"), x509.PEMCipherAES256) //nolint:staticcheck // Users have such keys.
	for _, block := range []*pem.Block{{Type: "PRIVATE KEY", Bytes: key}, encrypted} {
		writePEM(t, file, &pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw}, block)
		if !reaches(transport, server) {
			t.Errorf("a key with the headers %v was not used: %q", block.Headers, settings.Problems())
		}
	}
}

func TestTheProxyIsChosenByHost(t *testing.T) {
	transport := NewTransport(settingsOf(variables{"ALL_PROXY": "socks5://all", "https_proxy": "http://lower", "HTTPS_PROXY": "http://upper", "NO_PROXY": "a.test .b.test"}))
	for address, want := range map[string]string{
		"https://provider.test": "lower", "http://provider.test": "all", "https://a.test": "", "https://models.b.test": "", "http://localhost:11434": "",
	} {
		got := ""
		if proxy, _ := transport.Proxy(httptest.NewRequest(http.MethodGet, address, nil)); proxy != nil {
			got = proxy.Host
		}
		if got != want {
			t.Errorf("%s goes through %q, not %q", address, got, want)
		}
	}
}
