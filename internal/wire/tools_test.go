package wire_test

import (
	"testing"

	"condenser/internal/wire"
)

func TestDeferredToolsAreLeftOutAtAnyDepth(t *testing.T) {
	got, _ := wire.LoadedTools(`[{"name":"a"},{"name":"b","defer_loading":true},{"name":"n","tools":[{"name":"c","defer_loading":true},{"name":"d"}]}]`)
	if want := `[{"name":"a"},{"name":"n","tools":[{"name":"d"}]}]`; got != want {
		t.Errorf("got %s", got)
	}
}
