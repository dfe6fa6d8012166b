//go:build unix

package main

import (
	"crypto/tls"
	"crypto/x509"
	"encoding/pem"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/youmark/pkcs8"

	"condenser/internal/llm/llmtest"
)

// write makes a file in the project, which the tests here also use as the home folder.
func (d desk) write(name, text string) string {
	path := filepath.Join(d.project, name)
	if os.MkdirAll(filepath.Dir(path), 0o700) != nil || os.WriteFile(path, []byte(text), 0o700) != nil {
		d.t.Fatal("could not write", path)
	}
	return path
}

// office is a company's network. Its provider has a certificate of the company's own, wants one from the client,
// and is reached only through a proxy.
type office struct {
	provider *llmtest.Server
	// variables name the proxy and the files, as Claude Code takes them.
	variables map[string]string
}

// officeURL has the name in httptest's certificate, and a port that leads nowhere but through the proxy.
const officeURL = "https://example.com:1"

func newOffice(d desk) office {
	provider := llmtest.New(d.t, llmtest.Config{Window: runWindow})
	server := httptest.NewUnstartedServer(provider)
	server.TLS = &tls.Config{ClientAuth: tls.RequireAnyClientCert}
	server.StartTLS()
	d.t.Cleanup(server.Close)
	proxy := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		inner, err := net.Dial("tcp", server.Listener.Addr().String())
		if err != nil {
			return
		}
		defer inner.Close()
		outer, _, _ := http.NewResponseController(w).Hijack()
		defer outer.Close()
		fmt.Fprint(outer, "HTTP/1.1 200 OK\r\n\r\n")
		go func() { _, _ = io.Copy(outer, inner) }()
		_, _ = io.Copy(inner, outer)
	}))
	d.t.Cleanup(proxy.Close)

	key, err := pkcs8.MarshalPrivateKey(server.TLS.Certificates[0].PrivateKey, []byte("open sesame"), nil)
	if err != nil {
		d.t.Fatal(err)
	}
	certificate := d.write("company.pem", string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw})))
	return office{provider, map[string]string{
		"HTTPS_PROXY": proxy.URL, "NODE_EXTRA_CA_CERTS": certificate, "CLAUDE_CODE_CLIENT_CERT": certificate,
		"CLAUDE_CODE_CLIENT_KEY":            d.write("key.pem", string(pem.EncodeToMemory(&pem.Block{Type: "ENCRYPTED PRIVATE KEY", Bytes: key}))),
		"CLAUDE_CODE_CLIENT_KEY_PASSPHRASE": "open sesame",
	}}
}

// claude runs the stand-in under Claude Code's name, after a shell's commands.
func (d desk) claude(commands string, flags ...string) *liveRun {
	program := d.write("claude", "#!/bin/sh\n[ \"$1\" = doctor ] && exit\n"+standIn)
	return d.start(after("HOME=$PWD; "+commands, d.command(slices.Concat([]string{"run"}, flags, []string{"--", program})...)))
}

func TestTheAgentsProxyAndCertificatesCarryRequestsAndSummaries(t *testing.T) {
	t.Parallel()
	for _, source := range []string{"environment", "settings"} {
		t.Run(source, func(t *testing.T) {
			d := newDesk(t)
			office, commands := newOffice(d), ":"
			var members []string
			for name, value := range office.variables {
				commands += fmt.Sprintf("; export %s='%s'", name, value)
				members = append(members, fmt.Sprintf("%q: %q", name, value))
			}
			if source == "settings" {
				commands = ":"
				d.write(".claude/settings.json", `{"env": {`+strings.Join(members, ",")+`}}`)
			}
			r := d.claude(commands, "--upstream", officeURL, "--window", fmt.Sprint(runWindow))
			r.work(6)
			matches(t, d.output("now"), `Context condensed.*claude-sonnet-4-5 summary`)
		})
	}
}

func TestAnAuthorityThatIsNotTrustedIsNamedWithItsRemedy(t *testing.T) {
	t.Parallel()
	server := httptest.NewTLSServer(http.NotFoundHandler())
	defer server.Close()
	r := newDesk(t).claude("export NODE_EXTRA_CA_CERTS=gone.pem", "--upstream", server.URL)
	reply, err := http.Get(r.url + "/v1/models")
	if err != nil {
		t.Fatal(err)
	}
	reply.Body.Close()
	r.end(0)
	matches(t, r.stderr.String(), "NODE_EXTRA_CA_CERTS names gone.pem, where no certificate", x509.UnknownAuthorityError{}.Error()+".*name its file in NODE_EXTRA_CA_CERTS")
}

func TestARunStartsAndCondensesOnAFullDisk(t *testing.T) {
	t.Parallel()
	const fullDisk = "ulimit -f 0"
	d, provider := newDesk(t), llmtest.New(t, llmtest.Config{Window: runWindow})
	r := d.claude(fullDisk, "--upstream", provider.URL, "--window", fmt.Sprint(runWindow))
	r.work(16)
	matches(t, lastTurn(provider).Text, "<condensed_history")
	matches(t, r.end(7), "exit status 7")
	matches(t, r.stderr.String(), "The run can't be recorded.*Make room", "No temporary folder has room")

	// pi is set up by a file alone.
	output, _ := after(fullDisk, d.command("run", "--", d.write("pi", "#!/bin/sh\necho started with $# arguments"))).CombinedOutput()
	matches(t, string(output), "pi starts without Condenser, since the agent's temporary settings can't be written", "started with 0 arguments")
}

func TestWhatARunTurnsOffIsToldOnce(t *testing.T) {
	t.Parallel()
	d := newDesk(t)
	first := d.claude(":")
	first.end(0)
	matches(t, first.stderr.String(), "background sessions", "Remote Control", "Claude subscription")
	second := d.claude(":")
	second.end(0)
	matches(t, second.stderr.String(), `^Condenser: no conversation.*\n$`)
}

func TestAnAgentIsNotTakenOutOfItsOrganizationsPolicy(t *testing.T) {
	t.Parallel()
	d := newDesk(t)
	d.write(".claude/remote-settings.json", `{"permissions": {"deny": ["Bash(curl *)"]}}`)
	r := d.claude(":")
	matches(t, r.end(0), "exit status 1")
	matches(t, r.url+r.stderr.String(), `^condenser: your organization gives Claude Code server-managed settings.*without Condenser\n$`)
}

func TestNoCallOfOursGoesUpOnAChatGPTPlan(t *testing.T) {
	t.Parallel()
	provider := llmtest.New(t, llmtest.Config{Window: runWindow})
	r := newDesk(t).runBefore(provider)
	r.header = http.Header{"Chatgpt-Account-Id": {"made-up"}}
	r.work(16)
	r.end(0)
	matches(t, lastTurn(provider).Text, "<condensed_history")
	matches(t, r.stderr.String(), "signs in with a subscription")
	if calls := len(provider.Requests()); calls != len(r.sent) {
		t.Errorf("%d turns made %d calls", len(r.sent), calls)
	}
}
