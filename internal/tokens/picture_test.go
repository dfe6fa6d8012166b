package tokens

import "testing"

func TestPictureIsPricedByItsPixels(t *testing.T) {
	for _, c := range []struct {
		name                string
		width, height, want int
	}{
		{"an icon is one OpenAI tile", 16, 16, 255},
		{"four OpenAI tiles", 600, 600, 765},
		{"Anthropic's squares", 2356, 1530, 4675},
		{"upright costs the same", 1530, 2356, 4675},
		{"a huge photo is scaled down", 8000, 6000, 4784},
		{"a thin strip", 1 << 30, 1, 765},
		{"unknown is a full HD screenshot", 0, 0, 2691},
	} {
		if got := Picture(c.width, c.height); got != c.want {
			t.Errorf("%s: Picture(%d, %d) = %d, want %d", c.name, c.width, c.height, got, c.want)
		}
	}
}
