package gateway

import (
	"context"
	"crypto/rand"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	mathrand "math/rand/v2"
	"net"
	"net/url"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"github.com/gofrs/flock"
)

const (
	loopback = "127.0.0.1"
	// New ports come from below the ranges that systems lend to outgoing connections, so they are still free next time.
	firstPort, portCount = 20000, 12000
	portAttempts         = 50
	setupTimeout         = 30 * time.Second
	setupPoll            = 10 * time.Millisecond
)

// address is one upstream's URL. A file remembers it, and a file lock says which process serves it.
type address struct {
	Port   int    `json:"port"`
	Secret string `json:"secret"`

	upstream *url.URL
	// stem is the files' path, less their endings. It names the upstream by a hash, as its query may hold a key.
	stem string
	host *flock.Flock
}

func parseUpstream(text string) (*url.URL, error) {
	upstream, err := url.Parse(strings.TrimSpace(text))
	// The text is never quoted: it may hold a key.
	switch {
	case err != nil || upstream.Hostname() == "" || upstream.Scheme != "http" && upstream.Scheme != "https":
		return nil, errors.New("the upstream is not an http or https URL: give the base URL that your agent calls today, such as https://api.anthropic.com")
	case upstream.User != nil:
		return nil, errors.New("the upstream URL holds a user name or password: leave it out, as the gateway passes on the agent's own key")
	}
	upstream.Path, upstream.RawPath = strings.TrimRight(upstream.Path, "/"), strings.TrimRight(upstream.RawPath, "/")
	upstream.Host, upstream.Fragment = strings.ToLower(upstream.Host), ""
	return upstream, nil
}

// claimAddress settles the upstream's URL. The listener is nil if another process serves it.
func claimAddress(dataDir string, upstream *url.URL, port *int) (*address, net.Listener, error) {
	dir := filepath.Join(dataDir, "gateway")
	sum := sha256.Sum256([]byte(upstream.String()))
	a := &address{upstream: upstream, stem: filepath.Join(dir, fmt.Sprintf("%x", sum[:8]))}

	ctx, cancel := context.WithTimeout(context.Background(), setupTimeout)
	defer cancel()
	setup := flock.New(a.stem + ".lock")
	err := os.MkdirAll(dir, 0o700)
	if err == nil {
		_, err = setup.TryLockContext(ctx, setupPoll)
	}
	if err != nil {
		return nil, nil, fmt.Errorf("the gateway can't keep its URL in %s (%w): choose a data folder that you can write to", dir, err)
	}
	defer setup.Close()

	if err := a.load(); err != nil {
		return nil, nil, err
	}
	saved := *a
	listener, err := a.choosePort(port)
	if err == nil && a.Port != saved.Port {
		err = a.save()
	}
	if err != nil && listener != nil {
		listener.Close()
		a.release()
	}
	return a, listener, err
}

func (a *address) choosePort(asked *int) (net.Listener, error) {
	if asked != nil && *asked != 0 {
		a.Port = *asked
	}
	if a.Port != 0 {
		listener, err := a.takeOver()
		if err == nil {
			return listener, nil
		}
		if asked == nil || *asked != 0 {
			return nil, fmt.Errorf("%w: stop the program that uses it, or set another port and give your agents the new URL", err)
		}
	}
	for range portAttempts {
		a.Port = firstPort + mathrand.IntN(portCount)
		if listener, _ := a.takeOver(); listener != nil {
			return listener, nil
		}
	}
	return nil, errors.New("the gateway found no free port on " + loopback + ": set one")
}

// takeOver listens, unless another of our processes does. The lock, not the port, tells that from a stranger.
func (a *address) takeOver() (net.Listener, error) {
	a.host = flock.New(fmt.Sprintf("%s-%d.lock", a.stem, a.Port))
	if locked, err := a.host.TryLock(); !locked {
		return nil, err
	}
	listener, err := net.Listen("tcp", a.hostPort())
	if err != nil {
		a.release()
		return nil, fmt.Errorf("port %d is not free (%w)", a.Port, err)
	}
	return listener, nil
}

func (a *address) release() {
	if a.host != nil {
		_ = a.host.Close()
	}
}

func (a *address) load() error {
	text, err := os.ReadFile(a.stem + ".json")
	switch {
	case errors.Is(err, fs.ErrNotExist):
		a.Secret = strings.ToLower(rand.Text())
	case err != nil:
		return fmt.Errorf("the gateway can't read its URL: %w", err)
	case json.Unmarshal(text, a) != nil || a.Secret == "" || a.Port < 1 || a.Port > 65535:
		return fmt.Errorf("%s.json is damaged: delete it, and give your agents the new URL", a.stem)
	}
	return nil
}

func (a *address) save() error {
	text, _ := json.Marshal(a)
	file, err := os.OpenFile(a.stem+".new", os.O_WRONLY|os.O_CREATE|os.O_TRUNC, 0o600)
	if err == nil {
		_, err = file.Write(text)
		err = errors.Join(err, file.Sync(), file.Close())
	}
	if err == nil {
		err = os.Rename(file.Name(), a.stem+".json")
	}
	if err != nil {
		return fmt.Errorf("the gateway can't save its URL (%w): check that the data folder is writable and has room", err)
	}
	return nil
}

func (a *address) hostPort() string { return net.JoinHostPort(loopback, strconv.Itoa(a.Port)) }

// url ends as the upstream's does, for the clients that look for a final /v1.
func (a *address) url() string {
	return "http://" + a.hostPort() + "/" + a.Secret + a.upstream.EscapedPath()
}
