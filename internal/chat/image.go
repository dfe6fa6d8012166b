package chat

import "strings"

// Image is a picture as its message holds it: in base64, or by a link.
type Image struct {
	// MediaType is what its bytes show, or else what the message says. It may be empty.
	MediaType string
	// Data is base64. Without it, Link is a URL or the id of a file at the provider.
	Data, Link string
}

// Google also takes the alphabet for URLs, and some agents break lines.
var standardBase64 = strings.NewReplacer("-", "+", "_", "/", "\n", "", "\r", "")

// StandardData is Data in standard base64.
func (i Image) StandardData() string {
	data := standardBase64.Replace(i.Data)
	return data + strings.Repeat("=", -len(data)&3)
}

// Images lists a message's pictures, also those inside a result.
func (m *Message) Images() (images []Image) {
	for _, part := range m.Parts {
		if part.Image != nil {
			images = append(images, *part.Image)
		}
	}
	return images
}
