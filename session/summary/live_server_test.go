//go:build live

package summary_test

import (
	"bytes"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"os/exec"
	"strconv"
	"testing"
	"time"
)

const (
	liveWindow = 2560
	// A tiny model rambles until it is cut off, and such a summary is rightly refused. This grammar makes it stop.
	twoSentences = `root ::= ([A-Z] [^.\n]{20,200} ". "){2}`
)

// startLlama runs llama.cpp's server on one thread, with greedy sampling, and returns its base URL.
func startLlama(t *testing.T) string {
	t.Helper()
	program, model := os.Getenv("LLAMA_SERVER"), os.Getenv("LLAMA_MODEL")
	if program == "" || model == "" {
		t.Fatal("run `make test-live`, which sets LLAMA_SERVER and LLAMA_MODEL")
	}
	probe, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	port := probe.Addr().(*net.TCPAddr).Port
	probe.Close()

	var log bytes.Buffer
	server := exec.Command(program, "--model", model, "--ctx-size", strconv.Itoa(liveWindow), "--parallel", "1", "--threads", "1",
		"--host", "127.0.0.1", "--port", strconv.Itoa(port), "--offline", "--temp", "0",
		"--grammar", twoSentences)
	server.Env, server.Stdout, server.Stderr = []string{"HOME=" + t.TempDir()}, &log, &log
	if err := server.Start(); err != nil {
		t.Fatal(err)
	}
	exited := make(chan struct{})
	go func() {
		_ = server.Wait()
		close(exited)
	}()
	t.Cleanup(func() {
		_ = server.Process.Kill()
		<-exited
	})

	root := fmt.Sprintf("http://127.0.0.1:%d", port)
	for deadline := time.After(5 * time.Minute); ; {
		if status, _ := fetch(t, http.MethodGet, root+"/health", nil); status == http.StatusOK {
			return root + "/v1"
		}
		select {
		case <-exited:
			t.Fatalf("llama-server exited:\n%s", &log)
		case <-deadline:
			t.Fatal("llama-server did not get ready")
		case <-time.After(200 * time.Millisecond):
		}
	}
}

// fetch returns the status and the body, or 0 and the error.
func fetch(t *testing.T, method, url string, body []byte) (int, string) {
	req, _ := http.NewRequestWithContext(t.Context(), method, url, bytes.NewReader(body))
	resp, err := http.DefaultClient.Do(req)
	if err != nil {
		return 0, err.Error()
	}
	defer resp.Body.Close()
	text, _ := io.ReadAll(resp.Body)
	return resp.StatusCode, string(text)
}
