package work

import (
	"cmp"
	"path"
	"regexp"
	"slices"
	"strings"

	"condenser/condense/excerpt"
	"condenser/condense/shell"
)

// paths gives each file one entry, however its path is spelt. Its zero value is empty.
type paths struct {
	// byKey holds the files that were read or changed. byEnding holds nil for an ending that several share.
	byKey, byEnding map[string]*file
	// under counts the files at any depth of a folder, and directlyIn marks the folders that hold one themselves.
	under      map[string]int
	directlyIn map[string]bool
	// hasLasting says that a file is known to lie outside the temporary folders.
	hasLasting bool
	// root is the folder that saves most by being left out, with its last slash.
	root string
}

// keyOf spells a drive as Git Bash does.
func keyOf(file string) string {
	if len(file) > 1 && file[1] == ':' {
		return "/" + strings.ToLower(file[:1]) + file[2:]
	}
	return file
}

// find returns the file that a path stands for, if it is known. The shell may or may not still stand in lastFolder.
func (p *paths) find(name, lastFolder string) *file {
	if shell.IsAbsolute(name) {
		return cmp.Or(p.byKey[keyOf(name)], p.metAsRelative(name))
	}
	inFolder := keyOf(shell.Join(lastFolder, name))
	if known := cmp.Or(p.byKey[inFolder], p.byKey[name]); known != nil {
		return known
	}
	for _, ending := range []string{inFolder, name} {
		if known := p.byEnding[ending]; known != nil && p.mayEndIn(known.path, ending) {
			return known
		}
	}
	return nil
}

func (p *paths) metAsRelative(name string) *file {
	for _, end := range folderEnds(name) {
		if known := p.byKey[name[end:]]; known != nil && !shell.IsAbsolute(known.path) && p.mayEndIn(name, name[end:]) {
			return known
		}
	}
	return nil
}

// mayEndIn reports whether an ending is likely to be a file's path from the working folder. That is no temporary folder
// where there are others, and a bare name such as README.md is not that of a file which lies below others.
func (p *paths) mayEndIn(file, ending string) bool {
	if folder := strings.TrimSuffix(file, ending); isTemporary(folder) && (p.hasLasting || temporaryProject(folder) == "" || holds(shell.Temp, file)) {
		return false
	}
	return strings.Contains(ending, "/") || shell.IsAbsolute(file) && p.isTop(path.Dir(file))
}

// isTop reports whether no known file lies above a folder.
func (p *paths) isTop(folder string) bool {
	return !slices.ContainsFunc(folderEnds(folder), func(end int) bool { return p.directlyIn[folder[:end]] && !isTemporary(folder[:end]) })
}

// isAt reports whether a file is at a place or below it. A relative place starts in the last folder that was named, or in a top one.
func (p *paths) isAt(place, lastFolder, file string) bool {
	if holds(place, file) || holds(shell.Join(lastFolder, place), file) {
		return true
	}
	return !shell.IsAbsolute(place) && shell.IsAbsolute(file) && slices.ContainsFunc(folderEnds(file), func(end int) bool {
		return (p.directlyIn[file[:end]] || !strings.Contains(place, "*")) && holds(place, file[end:]) && p.isTop(file[:end-1])
	})
}

// place returns the file that a path stands for, and learns its full path if that is new.
func (p *paths) place(name, lastFolder string) *file {
	if p.byKey == nil {
		p.byKey, p.byEnding, p.under, p.directlyIn = map[string]*file{}, map[string]*file{}, map[string]int{}, map[string]bool{}
	}
	f := cmp.Or(p.find(name, lastFolder), &file{})
	if f.path != "" && (shell.IsAbsolute(f.path) || !shell.IsAbsolute(name)) {
		return f
	}
	delete(p.byKey, f.path)
	p.hasLasting = p.hasLasting || shell.IsAbsolute(name) && !isTemporary(name)
	f.path, p.byKey[keyOf(name)], p.directlyIn[path.Dir(name)+"/"] = name, f, true
	for _, end := range folderEnds(name) {
		if other, isTaken := p.byEnding[name[end:]]; isTaken && other != f {
			p.byEnding[name[end:]] = nil
		} else {
			p.byEnding[name[end:]] = f
		}
		p.count(name[:end])
	}
	return f
}

func (p *paths) count(folder string) {
	const shortestRoot, fewestInRoot = 20, 2
	p.under[folder]++
	savesMore := len(folder)*p.under[folder] > len(p.root)*p.under[p.root]
	if savesMore && shell.IsAbsolute(folder) && len(folder) >= shortestRoot && p.under[folder] >= fewestInRoot && excerpt.Redact(folder) == folder {
		p.root = folder
	}
}

// folderEnds lists where each folder of a path ends, after its slash.
func folderEnds(file string) []int {
	const deepest = 32
	var ends []int
	for at := 0; at < len(file) && len(ends) < deepest; at++ {
		if file[at] == '/' {
			ends = append(ends, at+1)
		}
	}
	return ends
}

// holds reports whether a file is at a path or below it. The path may be a pattern.
func holds(place, file string) bool {
	place, file = keyOf(place), keyOf(file)
	if strings.Contains(place, "*") {
		matches, _ := path.Match(place, file)
		return matches
	}
	rest, starts := strings.CutPrefix(file, place)
	return starts && (rest == "" || rest[0] == '/')
}

var temporaryFolder = regexp.MustCompile(`(?i)^(?:/private)?/(?:var/)?tmp/|^(?:/private)?/var/folders/|^.*/AppData/Local/Temp/`)

func isTemporary(file string) bool { return temporaryFolder.MatchString(file) }

// temporaryProject returns the folder directly in a temporary one that holds a file, or "".
func temporaryProject(file string) string {
	start := len(temporaryFolder.FindString(file))
	if end := strings.IndexByte(file[start:], '/'); start > 0 && end > 0 {
		return file[:start+end]
	}
	return ""
}
