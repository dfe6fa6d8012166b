package agent

import (
	"encoding/pem"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"testing"
)

func TestAnAgentsOwnAuthorityIsTrustedWithoutALaunch(t *testing.T) {
	server := httptest.NewTLSServer(http.NotFoundHandler())
	defer server.Close()
	file := filepath.Join(t.TempDir(), "company.pem")
	if err := os.WriteFile(file, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw}), 0o600); err != nil {
		t.Fatal(err)
	}
	t.Setenv("CODEX_CA_CERTIFICATE", file)
	defer Transport().CloseIdleConnections()
	reply, err := (&http.Client{Transport: Transport()}).Get(server.URL)
	if err != nil {
		t.Fatal(err)
	}
	reply.Body.Close()
}
