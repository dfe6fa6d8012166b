package ledger

import (
	"path"
	"slices"
	"strings"
)

// rootMark stands for the folder that most paths share.
const rootMark = "…/"

// The root is worth a line of its own once it is this long and this common.
const (
	shortestRoot  = 20
	fewestInRoot  = 2
	deepestFolder = 32
)

// paths knows how to write the paths of a history briefly.
type paths struct{ root string }

// settlePaths gives a file one key, however its path was spelt, and finds the root.
func settlePaths(facts []fact) paths {
	var files []*fact
	var absolute []string
	seen, under, bySuffix := map[string]bool{}, map[string]int{}, map[string]string{}
	for i := range facts {
		f := &facts[i]
		if f.section != changed && f.section != read {
			continue
		}
		f.key = path.Clean(strings.ReplaceAll(f.key, `\`, "/"))
		files = append(files, f)
		if seen[f.key] || !isAbsolute(f.key) {
			continue
		}
		seen[f.key], absolute = true, append(absolute, f.key)
		for _, end := range folderEnds(f.key) {
			under[f.key[:end]]++
			if _, taken := bySuffix[f.key[end:]]; taken {
				bySuffix[f.key[end:]] = ""
			} else {
				bySuffix[f.key[end:]] = f.key
			}
		}
	}
	for _, f := range files {
		// A bare name, such as README.md, may well be another file.
		if whole := bySuffix[f.key]; whole != "" && strings.Contains(f.key, "/") {
			f.key = whole
		}
	}
	var best paths
	for _, file := range absolute {
		for _, end := range folderEnds(file) {
			if folder := file[:end]; end >= shortestRoot && under[folder] >= fewestInRoot && end*under[folder] > len(best.root)*under[best.root] {
				best.root = folder
			}
		}
	}
	return best
}

func isAbsolute(file string) bool { return file[0] == '/' || len(file) > 2 && file[1:3] == ":/" }

// folderEnds lists where each folder of a path ends, after its slash.
func folderEnds(file string) []int {
	var ends []int
	for at := 0; at < len(file) && len(ends) < deepestFolder; at++ {
		if file[at] == '/' {
			ends = append(ends, at+1)
		}
	}
	return ends
}

// shorten writes the root in text as its mark.
func (p paths) shorten(text string) string {
	if p.root == "" {
		return text
	}
	return strings.ReplaceAll(text, p.root, rootMark)
}

// isInNeighbour reports whether a path leads out of the working folder, and into another than its parents.
func isInNeighbour(file string) bool {
	folder := path.Dir(file)
	return strings.HasPrefix(folder, "../") && path.Base(folder) != ".."
}

// changedIn reports whether the agent changed a file under a folder, by the same spelling or by the folder's name.
func (r *Record) changedIn(folder string) bool {
	for _, files := range r.changedFiles {
		if slices.ContainsFunc(files, func(file string) bool { return isUnder(file, folder) }) {
			return true
		}
	}
	return false
}

func isUnder(file, folder string) bool {
	return strings.HasPrefix(file, folder+"/") || (path.IsAbs(file) && strings.Contains(file, "/"+strings.TrimLeft(folder, "./")+"/"))
}
