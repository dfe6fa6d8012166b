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

	"condenser/internal/wholefile"
)

const (
	loopback = "127.0.0.1"
	// New ports are chosen below the systems' ephemeral ranges, so that they are likely to be free after a restart.
	firstPort, portCount = 20000, 12000
	portAttempts         = 50
	setupTimeout         = 30 * time.Second
	setupPoll            = 10 * time.Millisecond
)

// address is the gateway's URL for one upstream. The exported fields are saved in a file.
type address struct {
	Port   int    `json:"port"`
	Secret string `json:"secret"`

	upstream *url.URL
	// basePath is the path of the address's files, without an extension. It is empty for a private gateway.
	// The upstream appears in it as a hash, because its query may hold an API key.
	basePath string
	// hostLock is held by the process that serves the URL.
	hostLock *flock.Flock
}

func parseUpstream(text string) (*url.URL, error) {
	upstream, err := url.Parse(strings.TrimSpace(text))
	// The errors don't quote the URL, which may hold an API key.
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

// claimAddress loads or creates the shared URL for an upstream, and listens on it. The listener is nil if another process serves it.
func claimAddress(dataDir string, upstream *url.URL, port *int) (*address, net.Listener, error) {
	dir := filepath.Join(dataDir, "gateway")
	sum := sha256.Sum256([]byte(upstream.String()))
	a := &address{upstream: upstream, basePath: filepath.Join(dir, fmt.Sprintf("%x", sum[:8]))}

	ctx, cancel := context.WithTimeout(context.Background(), setupTimeout)
	defer cancel()
	setup := flock.New(a.basePath + ".lock")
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

func (a *address) choosePort(requested *int) (net.Listener, error) {
	if requested != nil && *requested != 0 {
		a.Port = *requested
	}
	if a.Port != 0 {
		listener, err := a.tryListen(portPatience)
		if err == nil {
			return listener, nil
		}
		if requested == nil || *requested != 0 {
			return nil, fmt.Errorf("%w: stop the program that uses it, or set another port and give your agents the new URL", err)
		}
	}
	for range portAttempts {
		a.Port = firstPort + mathrand.IntN(portCount)
		if listener, _ := a.tryListen(0); listener != nil {
			return listener, nil
		}
	}
	return nil, errors.New("the gateway found no free port on " + loopback + ": set one")
}

// tryListen listens on the port. It returns neither a listener nor an error if another Condenser process holds the
// host lock. A port that stays busy while the lock is ours belongs to some other program, which is an error.
func (a *address) tryListen(patience time.Duration) (net.Listener, error) {
	a.hostLock = flock.New(fmt.Sprintf("%s-%d.lock", a.basePath, a.Port))
	if locked, err := a.hostLock.TryLock(); !locked {
		return nil, err
	}
	listener, err := a.listenWithin(patience)
	if err != nil {
		a.release()
		return nil, fmt.Errorf("port %d is not free (%w)", a.Port, err)
	}
	return listener, nil
}

func (a *address) release() {
	if a.hostLock != nil {
		_ = a.hostLock.Close()
	}
}

func (a *address) load() error {
	text, err := wholefile.Read(a.basePath + ".json")
	switch {
	case errors.Is(err, fs.ErrNotExist):
		a.Secret = strings.ToLower(rand.Text())
	case err != nil:
		return fmt.Errorf("the gateway can't read its URL: %w", err)
	case json.Unmarshal(text, a) != nil || a.Secret == "" || a.Port < 1 || a.Port > 65535:
		return fmt.Errorf("%s.json is damaged: delete it, and give your agents the new URL", a.basePath)
	}
	return nil
}

func (a *address) save() error {
	text, _ := json.Marshal(a)
	if err := wholefile.WriteDurably(a.basePath+".json", text, 0o600); err != nil {
		return fmt.Errorf("the gateway can't save its URL (%w): check that the data folder is writable and has room", err)
	}
	return nil
}

func (a *address) hostPort() string { return net.JoinHostPort(loopback, strconv.Itoa(a.Port)) }

// url ends in the upstream's path, because some clients check for a final /v1.
func (a *address) url() string {
	return "http://" + a.hostPort() + "/" + a.Secret + a.upstream.EscapedPath()
}
