package experiments

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
)

// perModel names the settings that hold a value for each model.
var perModel = []string{"modelThresholds", "modelWindows"}

// splitPerModel takes apart a name such as modelWindows.gpt-5.1.
func splitPerModel(name string) (setting, model string, ok bool) {
	setting, model, dotted := strings.Cut(name, ".")
	return setting, model, dotted && slices.Contains(perModel, setting)
}

func (s *Settings) setPerModel(setting, model string, value any) (err error) {
	if setting == "modelWindows" {
		s.ModelWindows, err = withEntry(s.ModelWindows, model, value, tokenCount(200000))
	} else {
		s.ModelThresholds, err = withEntry(s.ModelThresholds, model, value, share)
	}
	if err != nil {
		return fmt.Errorf("setting %s[%s] %w", setting, show(model), err)
	}
	return nil
}

// withEntry returns a copy with one entry set, or removed for nil.
func withEntry[T any](entries map[string]T, model string, value any, read func(any) (T, error)) (map[string]T, error) {
	changed := map[string]T{}
	maps.Copy(changed, entries)
	delete(changed, model)
	if value != nil {
		entry, err := read(value)
		if err != nil {
			return entries, err
		}
		changed[model] = entry
	}
	if len(changed) == 0 {
		return nil, nil
	}
	return changed, nil
}

// entryFor is the entry for a model's id, else the one for its id without a "provider/" prefix, else zero.
func entryFor[T any](entries map[string]T, model string) T {
	if entry, ok := entries[model]; ok {
		return entry
	}
	return entries[model[strings.LastIndexByte(model, '/')+1:]]
}

// ThresholdFor returns a model's own threshold, else Threshold.
func (s Settings) ThresholdFor(model string) float64 {
	return cmp.Or(entryFor(s.ModelThresholds, model), s.Threshold)
}

// WindowFor returns the window that the user has set for a model, or 0.
func (s Settings) WindowFor(model string) int { return entryFor(s.ModelWindows, model) }
