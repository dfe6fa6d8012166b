package spending

import (
	"fmt"

	"golang.org/x/text/language"
	"golang.org/x/text/message"

	"condenser/session/report"
)

// This file words the figures, so that the sentences, the table and the page agree.

var english = message.NewPrinter(language.English)

// Number sets the thousands apart.
func Number(n int) string { return english.Sprint(n) }

// Count is a number and its noun.
func Count(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return Number(n) + " " + noun
}

// Dollars words a known price.
func Dollars(amount float64) string {
	if amount >= 1000 {
		return english.Sprintf("$%.2f", amount)
	}
	return report.Dollars(&amount)
}

// Percent words a percentage.
func Percent(percent float64) string {
	if percent > 0 && percent < 1 {
		return "<1%"
	}
	return fmt.Sprintf("%.0f%%", percent)
}

// Cost never passes a part of a sum off as the whole: a plus marks a price that leaves calls out.
func (s Spend) Cost() string {
	switch s.UnpricedCalls {
	case 0:
		return Dollars(s.Dollars)
	case s.Calls:
		return "unknown"
	}
	return Dollars(s.Dollars) + "+"
}
