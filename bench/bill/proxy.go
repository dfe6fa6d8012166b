package bill

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"strconv"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"condenser/internal/chat"
	"condenser/internal/wire"
)

const startTimeout = time.Minute

// proxy is a real process in front of a loopback provider that takes every request.
type proxy struct {
	url      string
	home     string
	process  *exec.Cmd
	provider *httptest.Server
	received chan []byte
}

// newProxy has no process yet, and so reaches the provider directly.
func newProxy() (*proxy, error) {
	home, err := os.MkdirTemp("", "condenser-bill-")
	if err != nil {
		return nil, err
	}
	p := &proxy{home: home, received: make(chan []byte, 1)}
	p.provider = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		var body bytes.Buffer
		body.Grow(int(max(r.ContentLength, 0)) + bytes.MinRead)
		if _, err := body.ReadFrom(r.Body); err == nil && r.Method == http.MethodPost {
			p.received <- body.Bytes()
		}
		w.Header().Set("Content-Type", "application/json")
		_, _ = io.WriteString(w, `{"type":"message","role":"assistant","content":[],"output":[],"stop_reason":"end_turn"}`)
	}))
	p.url = p.provider.URL
	return p, nil
}

func (p *proxy) command(program string, args ...string) {
	p.process = exec.Command(program, args...)
	p.process.Env = []string{"HOME=" + p.home}
}

func (p *proxy) startCliff(program string, threshold int) error {
	free, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return err
	}
	address := free.Addr().String()
	_, port, _ := net.SplitHostPort(address)
	free.Close()
	p.command(program, "serve", "--host", "127.0.0.1", "--port", port, "--threshold", strconv.Itoa(threshold),
		"--anthropic-upstream", p.provider.URL, "--openai-upstream", p.provider.URL)
	if err := p.process.Start(); err != nil {
		return err
	}
	p.url = "http://" + address
	for deadline := time.Now().Add(startTimeout); time.Now().Before(deadline); time.Sleep(50 * time.Millisecond) {
		if connection, err := net.Dial("tcp", address); err == nil {
			return connection.Close()
		}
	}
	return errors.New("CliffCompaction did not start")
}

func (p *proxy) startCondenser(program string, window int) error {
	if err := os.WriteFile(p.home+"/config.json", []byte(`{"autoCondenseContext": true, "summarizer": {"provider": "builtin"}}`), 0o600); err != nil {
		return err
	}
	p.command(program, "gateway", "--upstream", p.provider.URL, "--port", "0", "--window", strconv.Itoa(window), "--data-dir", p.home)
	out, err := p.process.StdoutPipe()
	if err != nil {
		return err
	}
	if err := p.process.Start(); err != nil {
		return err
	}
	line, err := bufio.NewReader(out).ReadString('\n')
	p.url = strings.TrimSpace(line)
	return err
}

func (p *proxy) close() {
	if p.process != nil && p.process.Process != nil {
		_ = p.process.Process.Kill()
		_ = p.process.Wait()
	}
	p.provider.Close()
	os.RemoveAll(p.home)
}

// dialects are the route and the field names of the formats that logs come in.
var dialects = map[wire.Format]struct{ route, system, history string }{
	wire.Anthropic: {"/v1/messages", "system", "messages"},
	wire.Responses: {"/v1/responses", "instructions", "input"},
}

// send posts a task's first messages. It returns the body that the provider got, and how long the reply took.
func (p *proxy) send(t *task, length int) ([]byte, time.Duration, error) {
	dialect := dialects[t.log.Format]
	var body bytes.Buffer
	fmt.Fprintf(&body, `{"model":%q,"tools":[{"name":"read"}],%q:%s,%q:[`, model, dialect.system, chat.Quote(t.system), dialect.history)
	for _, raw := range t.log.Messages[:length] {
		body.Write(raw)
		body.WriteByte(',')
	}
	body.Truncate(body.Len() - 1)
	body.WriteString("]}")
	began := time.Now()
	reply, err := http.Post(p.url+dialect.route, "application/json", &body) //nolint:noctx // the test's timeout bounds it
	if err != nil {
		return nil, 0, err
	}
	defer reply.Body.Close()
	text, err := io.ReadAll(reply.Body)
	if err != nil || reply.StatusCode != http.StatusOK {
		return nil, 0, errors.Join(err, fmt.Errorf("status %d: %.300s", reply.StatusCode, text))
	}
	return <-p.received, time.Since(began), nil
}

// cliff runs the real CliffCompaction. It has no clock, so the log's pauses matter only to the bill.
func cliff(program string, threshold int) policy {
	return func(a *account) error {
		p, err := newProxy()
		if err != nil {
			return err
		}
		defer p.close()
		if err := p.startCliff(program, threshold); err != nil {
			return err
		}
		parser := newParser(a.task)
		for n, r := range a.task.requests {
			body, _, err := p.send(a.task, r.length)
			if err != nil {
				return err
			}
			var raws []json.RawMessage
			for _, message := range gjson.GetBytes(body, dialects[a.task.log.Format].history).Array() {
				raws = append(raws, []byte(message.Raw))
			}
			messages, err := parser.parse(raws)
			if err != nil {
				return err
			}
			a.send(n, messages)
		}
		return nil
	}
}
