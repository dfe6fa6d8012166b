package recall

import (
	"context"

	"condenser/condense"
	"condenser/session/archive"
)

// Picture is one of a message's.
type Picture struct {
	MediaType string `json:"mediaType,omitempty"`
	// Data is standard base64. It is empty if the message has only a Link: a URL, or the id of a file at the provider.
	Data string `json:"data,omitempty"`
	Link string `json:"link,omitempty"`
}

func picturesOf(ctx context.Context, s *archive.Snapshot, number int) (pictures []Picture, err error) {
	if s.Node(number).Size.Pictures == 0 {
		return nil, nil
	}
	err = s.Scan(ctx, []int{number}, func(entry condense.Entry) {
		for _, image := range entry.Images() {
			pictures = append(pictures, Picture{image.MediaType, image.StandardData(), image.Link})
		}
	})
	return pictures, err
}
