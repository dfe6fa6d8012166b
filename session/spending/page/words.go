package page

import (
	"reflect"
	"time"
)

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
