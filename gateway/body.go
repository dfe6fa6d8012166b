package gateway

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"runtime"
	"runtime/debug"
	"sync"
)

// An agent resends its whole history, pictures included, however small its context is.
const (
	maxBodyBytes = 512 << 20
	// Above warnBodyBytes the user is warned of the limit. Above largeBodyBytes garbage is collected more often.
	warnBodyBytes  = maxBodyBytes / 2
	largeBodyBytes = 32 << 20
	eagerGCPercent = 10
)

const bodyRemedy = "Hand the task off to a new chat (`condenser handoff`), or attach less."

var errTooLarge = &refusal{http.StatusRequestEntityTooLarge, fmt.Sprintf(
	"the request is larger than the gateway's limit of %d MB. %s", maxBodyBytes>>20, bodyRemedy)}

// readBody reads a request's body, into its buffer if its length is known.
func (x *exchange) readBody(out *http.Request) (body []byte, err error) {
	if out.ContentLength > maxBodyBytes {
		return nil, errTooLarge
	}
	if out.ContentLength > largeBodyBytes {
		collectEagerly(out.Context())
	}
	if out.ContentLength >= 0 {
		body = x.buffer.take(int(out.ContentLength))
		_, err = io.ReadFull(out.Body, body)
	} else {
		body, err = io.ReadAll(io.LimitReader(out.Body, maxBodyBytes+1))
	}
	switch {
	case err != nil:
		return nil, &refusal{http.StatusBadRequest, fmt.Sprintf("the request broke off (%v). Send it again.", err)}
	case len(body) > maxBodyBytes:
		return nil, errTooLarge
	}
	return body, nil
}

// noteSize applies the size thresholds to a request's decompressed size.
func (r *relay) noteSize(out *http.Request, size int) {
	if size > largeBodyBytes && out.ContentLength <= largeBodyBytes {
		collectEagerly(out.Context())
	}
	if size > warnBodyBytes {
		r.notices.tell("An agent's requests have grown to %d MB, and the gateway takes at most %d MB. %s", size>>20, maxBodyBytes>>20, bodyRemedy)
	}
}

// largeBodies counts the large requests in progress, and remembers the GC percent to restore after the last one.
var largeBodies struct {
	sync.Mutex
	count, usualPercent int
}

// collectEagerly lowers the GC percent until a request ends. By default Go would let the heap grow to twice a large body.
func collectEagerly(request context.Context) {
	runtime.GC()
	largeBodies.Lock()
	defer largeBodies.Unlock()
	if largeBodies.count == 0 {
		largeBodies.usualPercent = debug.SetGCPercent(eagerGCPercent)
	}
	largeBodies.count++
	context.AfterFunc(request, func() {
		debug.FreeOSMemory()
		largeBodies.Lock()
		defer largeBodies.Unlock()
		largeBodies.count--
		if largeBodies.count == 0 {
			debug.SetGCPercent(largeBodies.usualPercent)
		}
	})
}
