package sample

import (
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"io/fs"
	"path"
	"strings"
)

type goPackage struct {
	dir   string
	files []goFile
}

type goFile struct {
	path    string
	lines   []string
	longest function
}

type function struct {
	name, file string
	lines      int
}

func readPackages(files fs.FS) ([]*goPackage, error) {
	var packages []*goPackage
	byDir := map[string]*goPackage{}
	err := fs.WalkDir(files, ".", func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case entry.IsDir() && name != "." && (strings.HasPrefix(entry.Name(), ".") || entry.Name() == "node_modules"):
			return fs.SkipDir
		case entry.IsDir() || path.Ext(name) != ".go":
			return nil
		}
		source, err := fs.ReadFile(files, name)
		if err != nil {
			return err
		}
		dir := path.Dir(name)
		if byDir[dir] == nil {
			byDir[dir] = &goPackage{dir: dir}
			packages = append(packages, byDir[dir])
		}
		lines := strings.Split(strings.TrimSuffix(string(source), "\n"), "\n")
		byDir[dir].files = append(byDir[dir].files, goFile{name, lines, longestFunction(name, source)})
		return nil
	})
	return packages, err
}

func longestFunction(name string, source []byte) (longest function) {
	positions := token.NewFileSet()
	file, err := parser.ParseFile(positions, name, source, parser.SkipObjectResolution)
	if err != nil {
		return longest
	}
	for _, declaration := range file.Decls {
		if declared, ok := declaration.(*ast.FuncDecl); ok {
			if lines := positions.Position(declared.End()).Line - positions.Position(declared.Pos()).Line + 1; lines > longest.lines {
				longest = function{declared.Name.Name, name, lines}
			}
		}
	}
	return longest
}

func (f goFile) numbered() string {
	var out strings.Builder
	for at, line := range f.lines {
		fmt.Fprintf(&out, "%6d\t%s\n", at+1, line)
	}
	return out.String()
}
