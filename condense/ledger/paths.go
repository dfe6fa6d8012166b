package ledger

import (
	"cmp"
	"path"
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
	var seen pathSet
	under := map[string]int{}
	for i := range facts {
		f := &facts[i]
		if f.section != changed && f.section != read {
			continue
		}
		f.key = path.Clean(strings.ReplaceAll(f.key, `\`, "/"))
		files = append(files, f)
		if seen.has[f.key] || !isAbsolute(f.key) {
			continue
		}
		seen.add(f.key)
		absolute = append(absolute, f.key)
		for _, end := range folderEnds(f.key) {
			under[f.key[:end]]++
		}
	}
	for _, f := range files {
		f.key = cmp.Or(seen.endingIn(f.key), f.key)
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

// A pathSet finds a path by its ending. Its zero value is empty.
type pathSet struct {
	has map[string]bool
	// byEnding has nothing for an ending that several paths share.
	byEnding map[string]string
}

func (s *pathSet) add(file string) {
	if s.has == nil {
		s.has, s.byEnding = map[string]bool{}, map[string]string{}
	}
	if s.has[file] {
		return
	}
	s.has[file] = true
	for _, end := range folderEnds(file) {
		if _, taken := s.byEnding[file[end:]]; taken {
			s.byEnding[file[end:]] = ""
		} else {
			s.byEnding[file[end:]] = file
		}
	}
}

// endingIn returns the one path that has an ending, or nothing. A bare name, such as README.md, may well be another file.
func (s *pathSet) endingIn(ending string) string {
	if !strings.Contains(ending, "/") {
		return ""
	}
	return s.byEnding[ending]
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
	for file := range r.changedFiles.has {
		if isUnder(file, folder) {
			return true
		}
	}
	return false
}

func isUnder(file, folder string) bool {
	return strings.HasPrefix(file, folder+"/") || (path.IsAbs(file) && strings.Contains(file, "/"+strings.TrimLeft(folder, "./")+"/"))
}
