package gateway

import (
	"bufio"
	"bytes"
	"compress/flate"
	"compress/gzip"
	"compress/zlib"
	"fmt"
	"io"
	"net/http"
	"strings"

	"github.com/andybalholm/brotli"
	"github.com/klauspost/compress/zstd"
)

// decoders holds a decompressor for each Content-Encoding that agents use. None starts a goroutine, so none needs closing.
var decoders = map[string]func(io.Reader) (io.Reader, error){
	"gzip": func(r io.Reader) (io.Reader, error) { return gzip.NewReader(r) },
	"br":   func(r io.Reader) (io.Reader, error) { return brotli.NewReader(r), nil }, //nolint:unparam // the others can fail
	"zstd": func(r io.Reader) (io.Reader, error) {
		return zstd.NewReader(r, zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxMemory(maxBodyBytes))
	},
	"deflate": func(r io.Reader) (io.Reader, error) {
		// HTTP's deflate should have a zlib header, but some servers send raw deflate.
		buffered := bufio.NewReader(r)
		if head, _ := buffered.Peek(1); len(head) == 1 && head[0]&0x0f != 8 {
			return flate.NewReader(buffered), nil
		}
		return zlib.NewReader(buffered)
	},
}

// encodingOf returns the Content-Encoding in lower case, or "" for an uncompressed body.
func encodingOf(header http.Header) string {
	if encoding := strings.ToLower(header.Get("Content-Encoding")); encoding != "identity" {
		return encoding
	}
	return ""
}

func decode(body []byte, header http.Header) ([]byte, error) {
	encoding := encodingOf(header)
	if encoding == "" {
		return body, nil
	}
	if decoders[encoding] == nil {
		return nil, fmt.Errorf("its encoding %q is unknown", encoding)
	}
	reader, err := decoders[encoding](bytes.NewReader(body))
	if err == nil {
		body, err = io.ReadAll(io.LimitReader(reader, maxBodyBytes+1))
	}
	switch {
	case err != nil:
		return nil, fmt.Errorf("it is not valid %s (%w)", encoding, err)
	case len(body) > maxBodyBytes:
		return nil, fmt.Errorf("it unpacks to more than %d MB", maxBodyBytes>>20)
	}
	return body, nil
}
