package page

import (
	"fmt"
	"reflect"
	"time"

	"golang.org/x/text/language"
	"golang.org/x/text/message"

	"condenser/session/report"
	"condenser/session/spending"
)

var english = message.NewPrinter(language.English)

func number(n int) string { return english.Sprint(n) }

func count(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return number(n) + " " + noun
}

func dollars(amount float64) string {
	if amount >= 1000 {
		return english.Sprintf("$%.2f", amount)
	}
	return report.Dollars(&amount)
}

// cost never passes a part of a sum off as the whole.
func cost(spend spending.Spend) string {
	switch spend.UnpricedCalls {
	case 0:
		return dollars(spend.Dollars)
	case spend.Calls:
		return "unknown"
	}
	return dollars(spend.Dollars) + "+"
}

// share words a percentage.
func share(percent float64) string {
	if percent > 0 && percent < 1 {
		return "<1%"
	}
	return fmt.Sprintf("%.0f%%", percent)
}

const dayLayout = "2 Jan 2006"

func day(at time.Time) string { return at.Local().Format(dayLayout) }

func weekName(start string) string {
	monday, err := time.Parse(time.DateOnly, start)
	if err != nil {
		return "No date"
	}
	return monday.Format(dayLayout)
}

// head is the part of a list that is in sight, and tail the part that is folded away. One item alone is never folded.
func head(shown int, list reflect.Value) reflect.Value { return list.Slice(0, fold(shown, list)) }
func tail(shown int, list reflect.Value) reflect.Value {
	return list.Slice(fold(shown, list), list.Len())
}

func fold(shown int, list reflect.Value) int {
	if list.Len() <= shown+1 {
		return list.Len()
	}
	return shown
}
