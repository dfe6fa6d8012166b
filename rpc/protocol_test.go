package rpc_test

import (
	"go/ast"
	"go/parser"
	"go/token"
	"os"
	"path/filepath"
	"reflect"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
)

// shape is a type's own fields on the wire, and the types whose fields it takes over.
type shape struct{ fields, parents []string }

func allFields(shapes map[string]shape, name string) []string {
	fields := slices.Clone(shapes[name].fields)
	for _, parent := range shapes[name].parents {
		fields = append(fields, allFields(shapes, parent)...)
	}
	slices.Sort(fields)
	return slices.Compact(fields)
}

// goShapes reads the structs that may reach the wire: a package's exported ones, or all of them.
func goShapes(t *testing.T, shapes map[string]shape, folder string, all bool) {
	paths, _ := filepath.Glob(filepath.Join(folder, "*.go"))
	for _, path := range slices.DeleteFunc(paths, func(path string) bool { return strings.HasSuffix(path, "_test.go") }) {
		file, err := parser.ParseFile(token.NewFileSet(), path, nil, 0)
		if err != nil {
			t.Fatal(err)
		}
		ast.Inspect(file, func(node ast.Node) bool {
			switch node := node.(type) {
			case *ast.TypeSpec:
				if fields, isStruct := node.Type.(*ast.StructType); isStruct && (all || node.Name.IsExported()) {
					shapes[node.Name.Name] = shapeOf(fields)
				}
			case *ast.StructType:
				if all {
					shapes[path+":"+strconv.Itoa(int(node.Pos()))] = shape{fields: shapeOf(node).fields}
				}
			}
			return true
		})
	}
}

func shapeOf(fields *ast.StructType) (s shape) {
	for _, field := range fields.Fields.List {
		if embedded, isLocal := field.Type.(*ast.Ident); isLocal && field.Names == nil {
			s.parents = append(s.parents, embedded.Name)
		} else if imported, isImported := field.Type.(*ast.SelectorExpr); isImported && field.Names == nil {
			s.parents = append(s.parents, imported.Sel.Name)
		}
		if field.Tag != nil {
			name, _, _ := strings.Cut(reflect.StructTag(strings.Trim(field.Tag.Value, "`")).Get("json"), ",")
			if name != "" && name != "-" {
				s.fields = append(s.fields, name)
			}
		}
	}
	return s
}

func typeScriptShapes(source string) map[string]shape {
	shapes := map[string]shape{}
	for _, found := range regexp.MustCompile(`(?ms)^export interface (\w+)(?: extends ([^{]+))? \{$(.*?)^\}`).FindAllStringSubmatch(source, -1) {
		s := shape{parents: regexp.MustCompile(`\w+`).FindAllString(found[2], -1)}
		for _, field := range regexp.MustCompile(`(?m)^  (\w+)\??:`).FindAllStringSubmatch(found[3], -1) {
			s.fields = append(s.fields, field[1])
		}
		shapes[found[1]] = s
	}
	return shapes
}

// A struct and an interface of one name must have the same fields. Any other struct's fields must be declared somewhere.
func TestTheTypeScriptTypesHaveEveryFieldOfTheProtocol(t *testing.T) {
	text, err := os.ReadFile("../vscode-client/src/protocol.ts")
	if err != nil {
		t.Fatal(err)
	}
	source := regexp.MustCompile(`(?s)/\*.*?\*/`).ReplaceAllString(string(text), "")
	declared, served := typeScriptShapes(source), map[string]shape{}
	for _, folder := range []string{"../experiments", "../session/summary", "../session/recall", "../session/report", "../session/readable", "../session"} {
		goShapes(t, served, folder, false)
	}
	// These are stored, and never sent.
	delete(served, "Origin")
	delete(served, "Option")
	// Of the stored types, only these are sent.
	stored := map[string]shape{}
	goShapes(t, stored, "../session/archive", false)
	for _, name := range []string{"Summary", "Listed", "Listing", "Model", "Figures", "Cost", "Calls", "Marks"} {
		served[name] = stored[name]
	}
	searched := map[string]shape{}
	goShapes(t, searched, "../session/recall/search", false)
	served["Position"] = searched["Position"]
	goShapes(t, served, ".", true)

	ofLSP := []string{"initializationOptions", "workDoneToken"}
	paired := 0
	for name := range served {
		fields := allFields(served, name)
		if _, isPaired := declared[name]; isPaired && len(fields) > 0 {
			paired++
			if wanted := allFields(declared, name); !slices.Equal(fields, wanted) {
				t.Errorf("%s has %v in Go and %v in protocol.ts", name, fields, wanted)
			}
			continue
		}
		for _, field := range fields {
			if !slices.Contains(ofLSP, field) && !regexp.MustCompile(`\b`+field+`\??:|"`+field+`"`).MatchString(source) {
				t.Errorf("protocol.ts lacks %s of %s", field, name)
			}
		}
	}
	within(t, "types compared field by field", paired, 10, len(served))
}
