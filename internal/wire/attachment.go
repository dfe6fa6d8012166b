package wire

import (
	"bytes"
	"compress/zlib"
	"crypto/sha256"
	"encoding/base64"
	"encoding/hex"
	"image"
	_ "image/gif" // the picture formats that providers accept
	_ "image/jpeg"
	_ "image/png"
	"io"
	"regexp"
	"strings"
	"unsafe"

	"github.com/tidwall/gjson"
	_ "golang.org/x/image/webp"

	"condenser/internal/chat"
	"condenser/internal/tokens"
)

const (
	// A document is priced by its pages, or by its bytes where they can't be counted.
	tokensPerPage = 2500
	bytesPerPage  = 60_000
	// Sound and video cost some 30 to 300 tokens a second, which takes this many bytes at everyday rates.
	recordingBytesPerToken = 500
	// sealedBytesPerToken is four characters a token, in base64. A seal's own keys and digests take sealBytes.
	sealedBytesPerToken = 5
	sealBytes           = 860
	// shortestPayload is the length from which base64 is data, and not an id or a hash.
	shortestPayload = 256
	// mostInflated bounds what is unpacked of a PDF to count its pages.
	mostInflated = 32 << 20
)

var pdfPage = regexp.MustCompile(`/Type\s*/Page\b`)

// readAttachment reads a block that is nothing but a picture, a document or a recording.
func readAttachment(block gjson.Result) (chat.Part, bool) {
	source := func() string {
		return chat.First(block, "source.data", "source.url", "source.file_id", "image_url.url", "image_url", "data",
			"file.file_data", "file.file_id", "file_data", "file_url", "file_id", "input_audio.data", "audio_url.url", "video_url.url").String()
	}
	switch typeOf(block) {
	case "image", "image_url", "input_image", "computer_screenshot":
		return picture(source(), chat.First(block, "source.media_type", "mimeType").Str), true
	case "audio", "input_audio", "audio_url", "video", "video_url", "input_video":
		return recording(source()), true
	case "document", "file", "input_file":
		if kind := block.Get("source.type").Str; kind != "text" && kind != "content" {
			return document(source()), true
		}
	}
	return chat.Part{}, false
}

// readOther reads a block that has no place of its own in the neutral view. Base64 anywhere in it is no text.
func readOther(block gjson.Result) chat.Part {
	part := chat.Part{Kind: chat.Other}
	words := mapStrings(block, "", func(field string, value gjson.Result) string {
		if !isPayload(value.Str) {
			return value.Raw
		}
		attached := readPayload(field, value.Str)
		part.Digest = digest(part.Digest + attached.Digest)
		part.Weight += attached.Weight
		return `"[attachment]"`
	})
	part.Text = Flatten(words)
	return part
}

func isPayload(text string) bool {
	data := payload(text)
	return len(data) >= shortestPayload && !strings.ContainsFunc(data, func(r rune) bool {
		isLetter := r|0x20 >= 'a' && r|0x20 <= 'z'
		return !isLetter && (r < '0' || r > '9') && !strings.ContainsRune("+/=-_", r)
	})
}

// readPayload prices base64 by what it starts with, or else by the name of its field.
func readPayload(field, source string) chat.Part {
	data := payload(source)
	if _, _, err := image.DecodeConfig(decoded(data)); err == nil {
		return picture(source, "")
	}
	switch {
	case strings.HasPrefix(data, "JVBER"): // "%PDF"
		return document(source)
	case strings.Contains(field, "encrypted") || strings.Contains(field, "signature"):
		return chat.Part{Digest: digest(data), Weight: len(data) / sealedBytesPerToken}
	}
	return recording(source)
}

// sealedWeight is what the provider counts for reasoning that it keeps encrypted, beyond the words that it shows.
func sealedWeight(sealed, shown string) int {
	return max(0, (len(sealed)-sealBytes)/sealedBytesPerToken-len(shown)/4)
}

func payload(source string) string {
	if strings.HasPrefix(source, "data:") {
		_, source, _ = strings.Cut(source, ",")
	}
	return source
}

func decoded(data string) io.Reader {
	return base64.NewDecoder(base64.StdEncoding, strings.NewReader(data))
}

func picture(source, mediaType string) chat.Part {
	data := payload(source)
	// An unreadable header leaves 0×0, which has the price of an unknown size.
	size, kind, _ := image.DecodeConfig(decoded(data))
	return chat.Part{Kind: chat.Picture, Digest: digest(data), Weight: tokens.Picture(size.Width, size.Height), Image: imageOf(source, kind, mediaType)}
}

func recording(source string) chat.Part {
	data := payload(source)
	return chat.Part{Kind: chat.Other, Digest: digest(data), Weight: 1 + base64.StdEncoding.DecodedLen(len(data))/recordingBytesPerToken}
}

func document(source string) chat.Part {
	data, _ := base64.StdEncoding.DecodeString(payload(source))
	pages := 0
	if bytes.HasPrefix(data, []byte("%PDF")) {
		pages = countPages(data)
	}
	if pages == 0 {
		pages = 1 + len(data)/bytesPerPage
	}
	return chat.Part{Kind: chat.Other, Digest: digest(payload(source)), Weight: pages * tokensPerPage}
}

// countPages looks in the object streams too, where most PDFs hide their pages.
func countPages(pdf []byte) int {
	pages := len(pdfPage.FindAllIndex(pdf, -1))
	for room := int64(mostInflated); room > 0; {
		_, rest, found := bytes.Cut(pdf, []byte("/ObjStm"))
		if !found {
			break
		}
		_, pdf, _ = bytes.Cut(rest, []byte("stream"))
		packed, err := zlib.NewReader(bytes.NewReader(bytes.TrimLeft(pdf, "\r\n")))
		if err != nil {
			continue
		}
		objects, _ := io.ReadAll(io.LimitReader(packed, room))
		room -= int64(max(len(objects), 1<<10))
		pages += len(pdfPage.FindAllIndex(objects, -1))
	}
	return pages
}

func digest(data string) string {
	sum := sha256.Sum256(unsafe.Slice(unsafe.StringData(data), len(data)))
	return hex.EncodeToString(sum[:12])
}
