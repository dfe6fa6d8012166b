package wire

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"condenser/internal/chat"
)

// Gemini is Google's generateContent API, on its own host, on Vertex, and behind Gemini CLI's sign-in.
const Gemini Format = "gemini"

type gemini struct{ usual }

var (
	geminiRoles = map[string]chat.Role{"": chat.User, "user": chat.User, "function": chat.User, "model": chat.Assistant}
	// geminiContent names the parts that are known to hold no state.
	geminiContent = []string{"text", "functionCall", "functionResponse", "inlineData", "fileData", "executableCode", "codeExecutionResult", "toolCall", "toolResponse"}
)

func (gemini) traits() traits {
	return traits{historyField: "contents", systemField: "systemInstruction", blocksField: "parts"}
}

func (gemini) resembles(message gjson.Result) likeness {
	if message.Get("parts").IsArray() {
		return surely
	}
	return unlike
}

var innerCapital = regexp.MustCompile(`[A-Z]`)

// spelling is a field's name as an object has it. The API takes camelCase and snake_case alike.
func spelling(object gjson.Result, name string) string {
	if object.Get(name).Exists() {
		return name
	}
	return strings.ToLower(innerCapital.ReplaceAllString(name, "_$0"))
}

func field(object gjson.Result, name string) gjson.Result { return object.Get(spelling(object, name)) }

func (g gemini) read(m *chat.Message, content gjson.Result) error {
	role := content.Get("role").Str
	m.Role = geminiRoles[role]
	if m.Role == "" {
		return fmt.Errorf("its role %q is unknown", role)
	}
	if !content.Get("parts").IsArray() {
		return errors.New("it has no list of parts")
	}
	// Ids are optional, so a call and its response pair by name and order.
	turns := map[string]int{}
	idOf := func(function gjson.Result) string {
		name := function.Get("name").Str
		turns[name]++
		return fmt.Sprintf("%s#%d", name, turns[name])
	}
	for _, part := range content.Get("parts").Array() {
		call, response := field(part, "functionCall"), field(part, "functionResponse")
		switch {
		case call.Exists() && m.Role != chat.Assistant, response.Exists() && m.Role != chat.User:
			return errors.New("it has a function call that is not the model's, or a response that is not the user's")
		case call.Exists():
			m.Blocks = append(m.Blocks, callPart(idOf(call), call.Get("name").Str, call.Get("args")))
		case response.Exists():
			m.Blocks = append(m.Blocks, g.readResponse(idOf(response), response)...)
		case !part.Get("text").Exists():
			m.Blocks = append(m.Blocks, g.readData(part, roleAuthors[m.Role]))
		case part.Get("thought").Bool():
			m.Blocks = append(m.Blocks, chat.Part{Kind: chat.Reasoning, Author: chat.Model, Text: part.Get("text").Str})
		case strings.TrimSpace(part.Get("text").Str) != "":
			m.Blocks = append(m.Blocks, chat.Part{Author: roleAuthors[m.Role], Text: part.Get("text").Str})
		}
	}
	m.Malformed = m.Malformed || len(m.Blocks) == 0
	return nil
}

func (g gemini) readResponse(id string, function gjson.Result) []chat.Part {
	response := function.Get("response")
	result := chat.Part{Kind: chat.Result, Author: chat.Tool, ID: id, Tool: function.Get("name").Str, Failed: response.Get("error").String() != ""}
	result.Cleared = !result.Failed && response.Get("output").Exists()
	if values := response.Get("@values").Array(); len(values) == 1 && values[0].Type == gjson.String {
		result.Text = values[0].Str
	} else {
		result.Text = Flatten(response.Raw)
	}
	parts := []chat.Part{result}
	for _, part := range function.Get("parts").Array() {
		parts = append(parts, g.readData(part, chat.Tool))
	}
	return parts
}

func geminiAttachment(part gjson.Result) gjson.Result {
	if inline := field(part, "inlineData"); inline.Exists() {
		return inline
	}
	return field(part, "fileData")
}

func (gemini) readData(part gjson.Result, author chat.Author) chat.Part {
	attached := geminiAttachment(part)
	source := cmp.Or(attached.Get("data").Str, field(attached, "fileUri").Str)
	var data chat.Part
	switch kind, _, _ := strings.Cut(field(attached, "mimeType").Str, "/"); {
	case !attached.Exists():
		data = readOther(gjson.Parse(remove(part.Raw, spelling(part, "thoughtSignature"))))
	case kind == "image":
		data = picture(source, field(attached, "mimeType").Str)
	case kind == "audio" || kind == "video":
		data = recording(source)
	default:
		data = document(source)
	}
	data.Author = author
	return data
}

func textPart(text string) string { return `{"text":` + chat.Quote(text) + `}` }

func geminiUser(parts ...string) string { return `{"role":"user","parts":` + list(parts) + `}` }

func (gemini) userText(text string) string { return geminiUser(textPart(text)) }

func (gemini) withText(content, text string) string { return set(content, "parts.-1", textPart(text)) }

// rewrite leaves each thought signature on its part.
func (gemini) rewrite(content string, e editor) string {
	return editItems(content, "parts", func(part gjson.Result) string {
		if part.Get("thought").Bool() {
			return part.Raw
		}
		if geminiAttachment(part).Exists() && e.dropsAttachment() {
			return textPart(e.how.Attachment)
		}
		response := spelling(part, "functionResponse")
		edited := editField(part.Raw, "text", func(text gjson.Result) string { return e.text(text, false) })
		edited = editField(edited, spelling(part, "functionCall")+".args", e.arguments)
		edited = editField(edited, response+".response", func(value gjson.Result) string {
			return mapStrings(value, "", func(_ string, text gjson.Result) string { return e.text(text, true) })
		})
		if e.how.Attachment != "" && part.Get(response+".parts.0").Exists() {
			edited = set(remove(edited, response+".parts"), response+".response.note", chat.Quote(e.how.Attachment))
		}
		return edited
	})
}

func (gemini) repair(_ *chat.Message, content string) string { return content }

// arrange answers each reply's calls in the very next content, one response a call.
func (g gemini) arrange(contents []*chat.Message) []*chat.Message {
	contents = Gemini.startWithUser(contents)
	var mended []*chat.Message
	for len(contents) > 0 {
		var reply *chat.Message
		if contents[0].Role == chat.Assistant {
			reply, contents = contents[0], contents[1:]
			mended = append(mended, reply)
		}
		end := 0
		for end < len(contents) && contents[end].Role == chat.User {
			end++
		}
		if stillRunning := len(contents) == 0; !stillRunning {
			mended = append(mended, g.answer(reply, contents[:end])...)
		}
		contents = contents[end:]
	}
	return mended
}

func sortedIDs(m *chat.Message, kind chat.Kind) []string {
	var ids []string
	for _, part := range m.Paired(kind) {
		ids = append(ids, part.ID)
	}
	slices.Sort(ids)
	return ids
}

// answer mends the user's contents that follow a reply, which is nil for those that open the history.
func (g gemini) answer(reply *chat.Message, turn []*chat.Message) []*chat.Message {
	var due, mended []*chat.Message
	var calls, responses []gjson.Result
	switch {
	case reply == nil || len(reply.Paired(chat.Call)) == 0:
	case len(turn) > 0 && slices.Equal(sortedIDs(reply, chat.Call), sortedIDs(turn[0], chat.Result)):
		due, turn = turn[:1], turn[1:]
	default:
		calls = inPlace(reply.Raw).Get("parts").Array()
	}
	for _, content := range turn {
		if len(content.Paired(chat.Result)) == 0 {
			mended = append(mended, content)
			continue
		}
		others := mapList(inPlace(content.Raw).Get("parts"), func(part gjson.Result) string {
			if !field(part, "functionResponse").Exists() {
				return part.Raw
			}
			responses = append(responses, part)
			return ""
		})
		if others != "[]" {
			mended = append(mended, Gemini.build(set(string(content.Raw), "parts", others)))
		}
	}
	return slices.Concat(due, g.pair(calls, responses), mended)
}

// pair gives each call among the parts its response, or a closing. A response that is left over becomes text.
func (gemini) pair(parts, responses []gjson.Result) []*chat.Message {
	var paired []string
	for _, part := range parts {
		call := field(part, "functionCall")
		if !call.Exists() {
			continue
		}
		at := slices.IndexFunc(responses, func(response gjson.Result) bool {
			return field(response, "functionResponse").Get("name").Str == call.Get("name").Str
		})
		if at < 0 {
			closing := set(remove(call.Raw, "args"), "response", `{"error":`+chat.Quote(abortedCall)+`}`)
			paired = append(paired, `{"functionResponse":`+closing+`}`)
			continue
		}
		paired = append(paired, responses[at].Raw)
		responses = slices.Delete(responses, at, at+1)
	}
	var contents []*chat.Message
	if len(paired) > 0 {
		contents = append(contents, Gemini.build(geminiUser(paired...)))
	}
	for _, response := range responses {
		contents = append(contents, Gemini.resultAsText(Gemini.build(geminiUser(response.Raw))))
	}
	return contents
}

func (gemini) state(folded []*chat.Message) []string {
	var items []stateItem
	for _, content := range slices.DeleteFunc(slices.Clone(folded), func(m *chat.Message) bool { return !hasOther(m) }) {
		for _, part := range gjson.Get(validJSON(content), "parts").Array() {
			isContent := slices.ContainsFunc(geminiContent, func(name string) bool { return field(part, name).Exists() })
			if !isContent && chat.Flatten(part.Raw, spelling(part, "thoughtSignature")) != "" {
				items = append(items, stateItem{kind: part.Get("@keys").Raw, raw: part.Raw, role: content.Role})
			}
		}
	}
	var contents []string
	for _, item := range worthCarrying(items) {
		role := map[chat.Role]string{chat.User: "user", chat.Assistant: "model"}[item.role]
		contents = append(contents, `{"role":"`+role+`","parts":[`+item.raw+`]}`)
	}
	return contents
}
