package wire

import (
	"cmp"
	"strings"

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
	return f.build(f.dialect().userImages(label, images))
}

func imageBlocks(label string, images []chat.Image, write func(chat.Image) string) string {
	blocks := []string{label}
	for _, image := range images {
		blocks = append(blocks, write(image))
	}
	return list(blocks)
}

func isFileID(image chat.Image) bool { return image.Data == "" && !strings.Contains(image.Link, "://") }

// urlOf is quoted.
func urlOf(image chat.Image) string {
	return chat.Quote(cmp.Or(image.Link, "data:"+image.MediaType+";base64,"+image.Data))
}

func (anthropic) userImages(label string, images []chat.Image) string {
	return `{"role":"user","content":` + imageBlocks(textBlock(label), images, func(image chat.Image) string {
		source := `{"type":"base64","media_type":` + chat.Quote(image.MediaType) + `,"data":` + chat.Quote(image.Data) + `}`
		if isFileID(image) {
			source = `{"type":"file","file_id":` + chat.Quote(image.Link) + `}`
		} else if image.Link != "" {
			source = `{"type":"url","url":` + chat.Quote(image.Link) + `}`
		}
		return `{"type":"image","source":` + source + `}`
	}) + `}`
}

func (openAIChat) userImages(label string, images []chat.Image) string {
	return `{"role":"user","content":` + imageBlocks(textBlock(label), images, func(image chat.Image) string {
		return `{"type":"image_url","image_url":{"url":` + urlOf(image) + `}}`
	}) + `}`
}

func (responses) userImages(label string, images []chat.Image) string {
	return `{"type":"message","role":"user","content":` + imageBlocks(inputText(label), images, func(image chat.Image) string {
		if isFileID(image) {
			return `{"type":"input_image","detail":"auto","file_id":` + chat.Quote(image.Link) + `}`
		}
		return `{"type":"input_image","detail":"auto","image_url":` + urlOf(image) + `}`
	}) + `}`
}

func (gemini) userImages(label string, images []chat.Image) string {
	return `{"role":"user","parts":` + imageBlocks(textPart(label), images, func(image chat.Image) string {
		if image.Link != "" {
			return `{"fileData":{"mimeType":` + chat.Quote(image.MediaType) + `,"fileUri":` + chat.Quote(image.Link) + `}}`
		}
		return `{"inlineData":{"mimeType":` + chat.Quote(image.MediaType) + `,"data":` + chat.Quote(image.Data) + `}}`
	}) + `}`
}

// pi has no block for a link.
func (pi) userImages(label string, images []chat.Image) string {
	return `{"role":"user","content":` + imageBlocks(textBlock(label), images, func(image chat.Image) string {
		if image.Link != "" {
			return textBlock("[picture at " + image.Link + "]")
		}
		return `{"type":"image","mimeType":` + chat.Quote(image.MediaType) + `,"data":` + chat.Quote(image.Data) + `}`
	}) + `,"timestamp":0}`
}
