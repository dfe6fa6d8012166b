package llm

import (
	"bytes"
	"errors"
	"io"

	"condenser/internal/wire"
)

// gather reads a reply from the events that next returns, or from the plain body of a server that sent no stream.
func (x *exchange) gather(next func() ([]byte, error)) (Reply, error) {
	gathered := wire.Format(x.API).NewReply()
	var err error
	if x.plain == nil {
		err = x.readStream(gathered, next)
	} else if gathered.Read(x.plain); !gathered.Ended {
		err = x.wrongFormat()
	}
	if gathered.Failure != "" {
		err = x.errorInReply(gathered.Failure)
	}
	usage := wire.BilledUsage(gathered.Usage())
	return Reply{Text: gathered.Text(), Usage: usage, Stop: gathered.Stop, Reasoned: gathered.Reasoned}, err
}

func (x *exchange) readStream(reply *wire.Reply, next func() ([]byte, error)) error {
	for !reply.Complete && reply.Failure == "" {
		data, err := next()
		if len(data) > 0 {
			reply.Read(data)
		}
		switch {
		case err == nil:
		case reply.Ended:
			return nil
		case !errors.Is(err, io.EOF):
			return err
		case x.sawDone() && reply.Text() != "":
			return nil
		default:
			return errUnfinished
		}
	}
	return nil
}

// sawDone tells the stream's end marker from a dropped connection; the SDK reports both as io.EOF.
func (x *exchange) sawDone() bool {
	return bytes.HasSuffix(bytes.TrimSpace(x.streamed.Bytes()), []byte("[DONE]"))
}
