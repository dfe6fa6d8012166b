package wire

import (
	"bytes"
	"crypto/sha256"
	"encoding/base64"
	"encoding/hex"
	"image"
	_ "image/gif" // the picture formats that providers accept
	_ "image/jpeg"
	_ "image/png"
	"regexp"
	"strings"

	"github.com/tidwall/gjson"
	_ "golang.org/x/image/webp"

	"condenser/internal/chat"
	"condenser/internal/tokens"
)

// A document is priced by its pages, or by its bytes where they can't be counted.
const (
	tokensPerPage = 2500
	bytesPerPage  = 60_000
)

var pdfPage = regexp.MustCompile(`/Type\s*/Page\b`)

// readAttachment reads a block whose content is not words.
func readAttachment(block gjson.Result) (chat.Part, bool) {
	source := func() string {
		return chat.First(block, "source.data", "source.url", "source.file_id", "image_url.url", "image_url", "data",
			"file.file_data", "file.file_id", "file_data", "file_url", "file_id", "input_audio.data").String()
	}
	switch typeOf(block) {
	case "image", "image_url", "input_image", "computer_screenshot":
		return picture(source()), true
	case "document", "file", "input_file", "input_audio":
		if kind := block.Get("source.type").Str; kind != "text" && kind != "content" {
			return document(source()), true
		}
	}
	return chat.Part{}, false
}

// readOther reads a block of a kind that has no place of its own in the neutral view.
func readOther(block gjson.Result) chat.Part {
	return chat.Part{Kind: chat.Other, Text: Flatten(block.Raw)}
}

func payload(source string) string {
	if strings.HasPrefix(source, "data:") {
		_, source, _ = strings.Cut(source, ",")
	}
	return source
}

func picture(source string) chat.Part {
	data := payload(source)
	// An unreadable header leaves 0×0, which has the price of an unknown size.
	size, _, _ := image.DecodeConfig(base64.NewDecoder(base64.StdEncoding, strings.NewReader(data)))
	return chat.Part{Kind: chat.Picture, Digest: digest(data), Weight: tokens.Picture(size.Width, size.Height)}
}

func document(source string) chat.Part {
	data, _ := base64.StdEncoding.DecodeString(payload(source))
	pages := 0
	if bytes.HasPrefix(data, []byte("%PDF")) {
		pages = len(pdfPage.FindAllIndex(data, -1))
	}
	if pages == 0 {
		pages = 1 + len(data)/bytesPerPage
	}
	return chat.Part{Kind: chat.Other, Digest: digest(payload(source)), Weight: pages * tokensPerPage}
}

func digest(data string) string {
	sum := sha256.Sum256([]byte(data))
	return hex.EncodeToString(sum[:12])
}
