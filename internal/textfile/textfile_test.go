package textfile

import (
	"encoding/binary"
	"strings"
	"testing"
	"unicode/utf16"
	"unicode/utf8"
)

func toUTF16(text string, order binary.AppendByteOrder) (data []byte) {
	for _, unit := range utf16.Encode([]rune(text)) {
		data = order.AppendUint16(data, unit)
	}
	return data
}

func TestEveryEncodingReadsTheSame(t *testing.T) {
	for _, text := range []string{"{}", "{\"a\": \"é 一 😀\"}\r\n", `{"text":"` + strings.Repeat("日本語の文章です。", 200) + `"}`} {
		for name, data := range map[string][]byte{
			"UTF-8":             []byte(text),
			"UTF-8 with mark":   []byte("\uFEFF" + text),
			"UTF-16LE and mark": toUTF16("\uFEFF"+text, binary.LittleEndian),
			"UTF-16BE and mark": toUTF16("\uFEFF"+text, binary.BigEndian),
		} {
			if got := string(Decode(data)); got != text {
				t.Errorf("%s: got %.40q, want %.40q", name, got, text)
			}
		}
	}
}

func TestOtherBytesAreLeftAlone(t *testing.T) {
	for _, data := range []string{"", "a", "\x00", "caf\xe9", "a.go\x00b/c.go\x00d.go\x00", "{}\n" + strings.Repeat("\x00", 4096)} {
		if got := string(Decode([]byte(data))); got != data {
			t.Errorf("Decode(%.40q) = %.40q", data, got)
		}
	}
}

func FuzzDecode(f *testing.F) {
	f.Add([]byte("\xff\xfe\x3d\xd8a"))
	f.Fuzz(func(t *testing.T, data []byte) {
		if got := Decode(data); !utf8.Valid(got) && !strings.HasSuffix(string(data), string(got)) {
			t.Errorf("Decode(%q) = %q: changed, and not UTF-8", data, got)
		}
	})
}
