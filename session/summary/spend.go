package summary

import "encoding/json"

// Spend is what summary calls used, failed ones included.
type Spend struct {
	Calls        int `json:"calls"`
	InputTokens  int `json:"inputTokens"`
	OutputTokens int `json:"outputTokens"`
	// Dollars is nil when the price of a call is unknown. No calls cost nothing, whatever it holds.
	Dollars *float64 `json:"dollars"`
}

// Plus adds two spends. One unknown price makes the sum's unknown.
func (s Spend) Plus(other Spend) Spend {
	sum := Spend{Calls: s.Calls + other.Calls, InputTokens: s.InputTokens + other.InputTokens, OutputTokens: s.OutputTokens + other.OutputTokens}
	if a, b := s.dollars(), other.dollars(); a != nil && b != nil {
		sum.Dollars = new(*a + *b)
	}
	return sum
}

func (s Spend) dollars() *float64 {
	if s.Calls == 0 {
		return new(0.0)
	}
	return s.Dollars
}

// MarshalJSON writes no calls as 0 dollars. A struct that embeds Spend inherits it, and needs its own.
func (s Spend) MarshalJSON() ([]byte, error) {
	type fields Spend
	s.Dollars = s.dollars()
	return json.Marshal(fields(s))
}
