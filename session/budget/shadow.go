package budget

import "condenser/session/archive"

// follow moves a shadow on by a request that went up. condensedFrom is its size before a condensation that was made for it, or 0.
func follow(s archive.Shadow, sent moment, condensedFrom int) archive.Shadow {
	grown := sent.Tokens - s.Real
	if condensedFrom > 0 {
		grown = condensedFrom - s.Real
	}
	shadow := sent
	shadow.Tokens, shadow.RequestsSince, shadow.LastAfter = s.Tokens+grown, s.RequestsSince, s.LastAfter
	switch {
	case shadow.Tokens <= sent.Fixed, condensedFrom > 0 && s.Tokens == s.Real:
		// A rewind, or a condensation that the shadow would have needed too.
		shadow.Tokens = sent.Tokens
	case condensedFrom > 0:
		made := sent
		made.Tokens, made.After = condensedFrom, sent.Tokens
		s.Saved += made.Outlay()
	}
	if shadow.Pays() {
		s.Saved -= shadow.Outlay()
		shadow.Tokens = shadow.After + Reread
		s.Condensations, s.RequestsSince, s.LastAfter = s.Condensations+1, 0, shadow.After
	}
	s.Saved += sent.Resend(sent.Tokens - shadow.Tokens)
	s.Tokens, s.Real = shadow.Tokens, sent.Tokens
	s.RequestsSince++
	return s
}
