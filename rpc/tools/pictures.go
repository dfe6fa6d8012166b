package tools

import (
	"fmt"
	"slices"

	"condenser/session/recall"
)

// viewableTypes are those that every provider takes. A picture of another type would have it refuse the whole request.
var viewableTypes = []string{"image/png", "image/jpeg", "image/gif", "image/webp"}

// Pictures lists those that go to the model with the text.
func (r Result) Pictures() []recall.Picture {
	page, _ := r.Data.(recall.Page)
	return page.Pictures
}

// forModel leaves a page the pictures that a model can be shown, and says what it has of each.
func forModel(page recall.Page) (shown recall.Page, notes string) {
	shown = page
	shown.Pictures = nil
	for at, picture := range page.Pictures {
		switch {
		case picture.Data == "":
			notes += fmt.Sprintf(" Picture %d was never stored, only a link to it: %q.", at+1, picture.Link)
		case !slices.Contains(viewableTypes, picture.MediaType):
			notes += fmt.Sprintf(" Picture %d has the type %q, which can't be shown.", at+1, picture.MediaType)
		default:
			shown.Pictures = append(shown.Pictures, picture)
		}
	}
	return shown, notes
}
