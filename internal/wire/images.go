package wire

import (
	"cmp"
	"strings"

	"github.com/tidwall/gjson"

	"condenser/internal/agent/transcript"
	"condenser/internal/chat"
)

// This file takes pictures out of any block that holds one, and writes them into a user message.

// imageOf reads a picture's source. kind is the format that its bytes show, and declared the media type beside it. Either may be empty.
func imageOf(source, kind, declared string) *chat.Image {
	if header, isInline := strings.CutPrefix(source, "data:"); isInline {
		declared = header[:max(strings.IndexAny(header, ";,"), 0)]
	}
	switch {
	case source == "":
		return nil
	case kind != "":
		return &chat.Image{MediaType: "image/" + kind, Data: payload(source)}
	case strings.HasPrefix(source, "data:") || isPayload(source):
		return &chat.Image{MediaType: declared, Data: payload(source)}
	}
	return &chat.Image{MediaType: declared, Link: source}
}

// UserImages makes a user message of a label and pictures.
func (f Format) UserImages(label string, images []chat.Image) *chat.Message {
	message, field := f.dialect().userText(label), cmp.Or(f.dialect().traits().blocksField, "content")
	blocks := blocksOf(gjson.Get(message, field), textBlock)
	for _, image := range images {
		blocks = append(blocks, f.dialect().imageBlock(image))
	}
	return f.build(set(message, field, list(blocks)))
}

func isFileID(image chat.Image) bool { return image.Data == "" && !strings.Contains(image.Link, "://") }

func quotedURL(image chat.Image) string {
	return chat.Quote(cmp.Or(image.Link, "data:"+image.MediaType+";base64,"+image.Data))
}

func (anthropic) imageBlock(image chat.Image) string {
	switch {
	case isFileID(image):
		return `{"type":"image","source":{"type":"file","file_id":` + chat.Quote(image.Link) + `}}`
	case image.Link != "":
		return `{"type":"image","source":{"type":"url","url":` + chat.Quote(image.Link) + `}}`
	}
	return transcript.PictureBlock(image.MediaType, image.Data)
}

func (openAIChat) imageBlock(image chat.Image) string {
	return `{"type":"image_url","image_url":{"url":` + quotedURL(image) + `}}`
}

func (responses) imageBlock(image chat.Image) string {
	if isFileID(image) {
		return `{"type":"input_image","detail":"auto","file_id":` + chat.Quote(image.Link) + `}`
	}
	return `{"type":"input_image","detail":"auto","image_url":` + quotedURL(image) + `}`
}

func (gemini) imageBlock(image chat.Image) string {
	if image.Link != "" {
		return `{"fileData":{"mimeType":` + chat.Quote(image.MediaType) + `,"fileUri":` + chat.Quote(image.Link) + `}}`
	}
	return `{"inlineData":{"mimeType":` + chat.Quote(image.MediaType) + `,"data":` + chat.Quote(image.Data) + `}}`
}

// pi has no block for a link.
func (pi) imageBlock(image chat.Image) string {
	if image.Link != "" {
		return textBlock("[picture at " + image.Link + "]")
	}
	return `{"type":"image","mimeType":` + chat.Quote(image.MediaType) + `,"data":` + chat.Quote(image.Data) + `}`
}
