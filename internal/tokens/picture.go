package tokens

import "math"

// Picture returns a picture's price in tokens: the higher of Anthropic's and OpenAI's, each after the
// provider's own scaling. A picture of unknown size (0, 0) is priced as a full HD screenshot.
// OpenAI's small models and its "original" detail can cost more; reported usage corrects for those.
func Picture(width, height int) int {
	if width <= 0 || height <= 0 {
		width, height = 1920, 1080
	}
	long, short := float64(max(width, height)), float64(min(width, height))
	return int(max(anthropicPicture(long, short), openAIPicture(long, short)))
}

// anthropicPicture is a token for each 28-pixel square, within the limits of the high-resolution models.
func anthropicPicture(long, short float64) float64 {
	const longestEdge, mostTokens = 2576, 4784
	return min(mostTokens, squares(long, short, min(1, longestEdge/long), 28))
}

// openAIPicture is the price at high detail, by 512-pixel tiles.
func openAIPicture(long, short float64) float64 {
	const longestEdge, shortestEdge, base, perTile = 2048, 768, 85, 170
	return base + perTile*squares(long, short, min(1, longestEdge/long, shortestEdge/short), 512)
}

// squares returns how many squares of the given side cover the scaled picture.
func squares(long, short, scale, side float64) float64 {
	across := func(edge float64) float64 { return math.Ceil(max(1, math.Round(edge*scale)) / side) }
	return across(long) * across(short)
}
