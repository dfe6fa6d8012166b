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

// paths gives each file one entry, however its path is spelt.
type paths struct {
	// byPath and byName hold the files that were read or changed.
	byPath map[string]*file
	byName map[string][]*file
	// under counts the files at any depth of a folder, and directlyIn marks the folders that hold one themselves.
	under      map[string]int
	directlyIn map[string]bool
	// projects are the temporary folders that the host or an edit shows to hold work.
	projects map[string]bool
	// root is the folder that saves most by being left out, with its last slash.
	root string
	// lastFolder is the last one that was named. Not every agent's shell stays there.
	lastFolder string
}

func newPaths() paths {
	return paths{byPath: map[string]*file{}, byName: map[string][]*file{}, under: map[string]int{}, directlyIn: map[string]bool{}, projects: map[string]bool{}}
}

// isAt reports whether a file is at a place or below it. A relative place starts in the last folder that was named,
// or in any folder of the file's path that may be the working one.
func (p *paths) isAt(file, place string) bool {
	if holds(place, file) || holds(shell.Join(p.lastFolder, place), file) {
		return true
	}
	return shell.IsAbsolute(file) && slices.ContainsFunc(folderEnds(file), func(end int) bool {
		// A bare name such as README.md is too common to be looked for below the top.
		folder := file[:end]
		return holds(place, file[end:]) && !p.isScratch(folder) && (strings.Contains(place, "/") || p.isTop(folder))
	})
}

// isTop reports whether no known file lies above a folder.
func (p *paths) isTop(folder string) bool {
	return !slices.ContainsFunc(folderEnds(path.Clean(folder)), func(end int) bool { return p.directlyIn[folder[:end]] && !isTemporary(folder[:end]) })
}

// find returns the one known file that a path stands for, if there is one.
func (p *paths) find(name string) *file {
	const mostNamesakes = 50
	if known := cmp.Or(p.byPath[keyOf(shell.Join(p.lastFolder, name))], p.byPath[keyOf(name)]); known != nil {
		return known
	}
	var found []*file
	for _, f := range lastN(p.byName[path.Base(name)], mostNamesakes) {
		if p.isAt(f.path, name) || p.isAt(name, f.path) {
			found = append(found, f)
		}
	}
	if len(found) != 1 {
		return nil
	}
	return found[0]
}

// place returns the file that a path stands for, and learns its full path if that is new.
func (p *paths) place(name string) *file {
	f := p.find(name)
	if f == nil {
		f = &file{}
		p.byName[path.Base(name)] = append(p.byName[path.Base(name)], f)
	} else if shell.IsAbsolute(f.path) || !shell.IsAbsolute(name) {
		return f
	}
	delete(p.byPath, f.path)
	f.path, p.byPath[keyOf(name)], p.directlyIn[path.Dir(name)+"/"] = name, f, true
	for _, end := range folderEnds(name) {
		p.count(name[:end])
	}
	return f
}

func (p *paths) count(folder string) {
	const shortestRoot = 20
	p.under[folder]++
	isWorthIt := shell.IsAbsolute(folder) && len(folder) >= shortestRoot && p.under[folder] > 1
	savesMore := len(folder)*p.under[folder] > len(p.root)*p.under[p.root]
	if isWorthIt && savesMore && excerpt.Redact(folder) == folder {
		p.root = folder
	}
}

func lastN[T any](items []T, most int) []T { return items[max(0, len(items)-most):] }

// keyOf spells a drive as Git Bash does.
func keyOf(file string) string {
	if shell.HasDrive(file) {
		return "/" + strings.ToLower(file[:1]) + file[2:]
	}
	return file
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

var temporaryPath = regexp.MustCompile(`(?i)^(?:(?:/private)?/(?:tmp|var/tmp|var/folders)|.*/AppData/Local/Temp)/([^/]+/)?`)

func isTemporary(file string) bool { return temporaryPath.MatchString(file) }

// temporaryProject returns the folder directly in a temporary one that holds a file, or "".
func temporaryProject(file string) string {
	if match := temporaryPath.FindStringSubmatch(file); match != nil && match[1] != "" {
		return match[0]
	}
	return ""
}

func (p *paths) isScratch(file string) bool {
	project := temporaryProject(file)
	return isTemporary(file) && (project == "" || !p.projects[project])
}
