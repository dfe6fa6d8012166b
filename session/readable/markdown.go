package readable

import (
	"bytes"
	"regexp"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/extension"
	table "github.com/yuin/goldmark/extension/ast"
	"github.com/yuin/goldmark/parser"
	"github.com/yuin/goldmark/text"
	"github.com/yuin/goldmark/util"

	"condenser/condense"
)

// sparingNames reads emphasis, but leaves double underscores alone, as in __init__.py.
type sparingNames struct{ parser.InlineParser }

func (p sparingNames) Parse(within ast.Node, source text.Reader, state parser.Context) ast.Node {
	if line, _ := source.PeekLine(); line[0] == '_' && (source.PrecendingCharacter() == '_' || bytes.HasPrefix(line, []byte("__"))) {
		return nil
	}
	return p.InlineParser.Parse(within, source, state)
}

// markdown knows no HTML, so that stays text.
var markdown = parser.NewParser(
	parser.WithBlockParsers(
		util.Prioritized(parser.NewThematicBreakParser(), 1), util.Prioritized(parser.NewListParser(), 2), util.Prioritized(parser.NewListItemParser(), 3),
		util.Prioritized(parser.NewCodeBlockParser(), 4), util.Prioritized(parser.NewATXHeadingParser(), 5), util.Prioritized(parser.NewFencedCodeBlockParser(), 6),
		util.Prioritized(parser.NewBlockquoteParser(), 7), util.Prioritized(parser.NewParagraphParser(), 8),
	),
	parser.WithInlineParsers(
		util.Prioritized(parser.NewCodeSpanParser(), 1), util.Prioritized(parser.NewLinkParser(), 2), util.Prioritized(sparingNames{parser.NewEmphasisParser()}, 3),
	),
	parser.WithParagraphTransformers(util.Prioritized(extension.NewTableParagraphTransformer(), 1)),
)

var nodeKinds = map[ast.NodeKind]string{
	ast.KindParagraph: "paragraph", ast.KindHeading: "heading", ast.KindBlockquote: "quote", ast.KindThematicBreak: "rule", ast.KindList: "list",
	ast.KindListItem: "item", ast.KindCodeSpan: "code", ast.KindEmphasis: "emphasis", ast.KindTextBlock: "line",
	table.KindTable: "table", table.KindTableHeader: "row", table.KindTableRow: "row", table.KindTableCell: "cell",
}

// wrapperTag is one in which an agent has its model wrap a part of a reply, such as <proposed_plan>.
var wrapperTag = regexp.MustCompile(`(?m)^</?(?:[a-z]+(?:[_-][a-z]+)+|thinking)>$`)

var deepNesting = regexp.MustCompile(`(?m)^(?:[ \t]*(?:>|(?:[-*+]|\d+[.)])[ \t])){32}`)

// prose reads Markdown. A link becomes its words and its address.
func prose(words string) []Node {
	words, more := shortened(words)
	// The parser's time grows with the square of the brackets that are never closed, and its stack with the nesting.
	const mostBrackets = 1000
	if strings.Count(words, "[") > mostBrackets || deepNesting.MatchString(words) {
		return append(block("", words), more...)
	}
	source := []byte(wrapperTag.ReplaceAllString(words, ""))
	return append(childrenOf(markdown.Parse(text.NewReader(source)), source, 0), more...)
}

func childrenOf(of ast.Node, source []byte, depth int) (nodes []Node) {
	const deepest = 16
	if depth == deepest {
		return []Node{leaf("text", "…")}
	}
	for child := of.FirstChild(); child != nil; child = child.NextSibling() {
		node := parent(nodeKinds[child.Kind()], childrenOf(child, source, depth+1)...)
		switch child := child.(type) {
		case *ast.Text:
			if node = leaf("text", string(child.Value(source))); child.SoftLineBreak() || child.HardLineBreak() {
				node.Text += "\n"
			}
		case *ast.FencedCodeBlock, *ast.CodeBlock:
			node = leaf("block", strings.TrimRight(string(child.Lines().Value(source)), "\n"))
		case *ast.Link:
			node = parent("text", append(node.Children, leaf("address", string(child.Destination)))...)
		case *ast.Image:
			node = parent("text", append(node.Children, leaf("address", string(child.Destination)))...)
		case *ast.Emphasis:
			if child.Level > 1 {
				node.Kind = "strong"
			}
		case *ast.List:
			if child.IsOrdered() {
				node.Kind, node.Text = "numbers", strconv.Itoa(child.Start)
			}
		}
		nodes = append(nodes, node)
	}
	return nodes
}

// gistLength is how many characters of a text its row has.
const gistLength = 280

// gist is the start of some Markdown, on one line and without its marks.
func gist(words string) string {
	const mostRead = 4 * gistLength
	var out strings.Builder
	var write func(nodes []Node)
	write = func(nodes []Node) {
		for _, node := range nodes {
			if node.Kind == "block" && len(nodes) > 1 {
				out.WriteString("(code)")
			} else if node.Kind == "text" || node.Kind == "block" {
				out.WriteString(node.Text)
			}
			write(node.Children)
			switch node.Kind {
			case "text", "code", "strong", "emphasis", "address":
			case "heading", "item", "row":
				if last, _ := utf8.DecodeLastRuneInString(strings.TrimSpace(out.String())); !strings.ContainsRune(".:!?·", last) {
					out.WriteString(" ·")
				}
				out.WriteString(" ")
			default:
				out.WriteString(" ")
			}
		}
	}
	write(prose(strings.ToValidUTF8(words[:min(len(words), mostRead)], "")))
	return condense.Abridge(strings.TrimRight(out.String(), "· "), gistLength)
}

// withCode reads a line of the ledger, whose only marks are the backticks around a command.
func withCode(line string) (nodes []Node) {
	pieces := strings.Split(line, "`")
	if len(pieces)%2 == 0 {
		return []Node{leaf("text", line)}
	}
	for at, piece := range pieces {
		if piece != "" {
			nodes = append(nodes, leaf([]string{"text", "code"}[at%2], piece))
		}
	}
	return nodes
}
