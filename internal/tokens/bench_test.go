package tokens

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/pkoukk/tiktoken-go"
	loader "github.com/pkoukk/tiktoken-go-loader"
)

// sampleTexts returns the corpus's conversations as stored, or without a corpus the checkout's Go files.
// bench/npm/count.mjs reads the same files.
func sampleTexts(tb testing.TB) []string {
	root, extensions := os.Getenv("CONDENSER_CORPUS"), map[string]bool{".json": true, ".jsonl": true, ".traj": true}
	if root == "" {
		root, extensions = "../..", map[string]bool{".go": true}
	}
	var texts []string
	files := os.DirFS(root)
	err := fs.WalkDir(files, ".", func(path string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case entry.IsDir() && path != "." && (entry.Name()[0] == '.' || entry.Name() == "node_modules"):
			return fs.SkipDir
		case extensions[filepath.Ext(path)]:
			data, err := fs.ReadFile(files, path)
			texts = append(texts, string(data))
			return err
		}
		return nil
	})
	if err != nil || len(texts) == 0 {
		tb.Fatalf("no sample text in %s: %v", root, err)
	}
	return texts
}

// BenchmarkCount starts each round with the vocabulary loaded and the memo empty.
func BenchmarkCount(b *testing.B) {
	texts := sampleTexts(b)
	run := func(b *testing.B, newCounter func() func(string) int) {
		b.SetBytes(int64(len(strings.Join(texts, ""))))
		newCounter()
		total := 0
		for b.Loop() {
			total = 0
			count := newCounter()
			for _, text := range texts {
				total += count(text)
			}
		}
		b.ReportMetric(float64(total), "tokens")
	}
	b.Run("condenser", func(b *testing.B) {
		run(b, func() func(string) int { return withEmptyMemo().count })
	})
	b.Run("tiktoken-go", func(b *testing.B) {
		run(b, func() func(string) int {
			encoding := plain()
			return func(text string) int { return len(encoding.EncodeOrdinary(text)) }
		})
	})
}

func BenchmarkLoad(b *testing.B) {
	b.Run("condenser", func(b *testing.B) {
		b.ReportAllocs()
		for b.Loop() {
			newEncoder()
		}
	})
	b.Run("tiktoken-go", func(b *testing.B) {
		b.ReportAllocs()
		for b.Loop() {
			// GetEncoding keeps the ranks from its first call, so each round does its two steps itself.
			ranks, err := loader.NewOfflineLoader().LoadTiktokenBpe("o200k_base.tiktoken")
			if err == nil {
				_, err = tiktoken.NewCoreBPE(ranks, nil, `.`)
			}
			if err != nil {
				b.Fatal(err)
			}
		}
	})
}

// BenchmarkOneCharacter shows linear time as the same MB/s at both sizes.
func BenchmarkOneCharacter(b *testing.B) {
	sharedEncoder()
	for _, character := range []string{"=", "a", "A", "7", " ", "\n", "中", "😀"} {
		for _, megabytes := range []int{1, 5} {
			text := strings.Repeat(character, megabytes*1e6/len(character))
			b.Run(fmt.Sprintf("%U/%dMB", []rune(character)[0], megabytes), func(b *testing.B) {
				b.SetBytes(int64(len(text)))
				for b.Loop() {
					withEmptyMemo().count(text)
				}
			})
		}
	}
}

func BenchmarkCut(b *testing.B) {
	text := strings.Join(sampleTexts(b), "")
	sharedEncoder()
	for b.Loop() {
		Head(text, 500)
		Tail(text, 500)
	}
}
