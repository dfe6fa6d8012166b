package search

import (
	"strings"

	"github.com/kljensen/snowball/english"
)

// This file has what the search knows of English.

func stem(word string) string {
	word = strings.ToLower(word)
	if strings.ContainsFunc(word, func(r rune) bool { return r < 'a' || r > 'z' }) {
		return word
	}
	if base, isIrregular := irregular[word]; isIrregular {
		word = base
	}
	return english.Stem(word, false)
}

// irregular has the forms that the stemmer doesn't bring to their verb's stem. A question says "choose" where its answer says "chose".
var irregular = func() map[string]string {
	bases := map[string]string{}
	for verb := range strings.FieldsSeq(`add,added,adding become,became begin,began,begun break,broke,broken bring,brought build,built catch,caught
		choose,chose,chosen,choice come,came decide,decision draw,drew,drawn fail,failure fall,fell,fallen find,found forbid,forbade,forbidden
		forget,forgot,forgotten freeze,froze,frozen get,got give,gave,given go,went,gone grow,grew,grown hang,hung hide,hid,hidden hold,held
		keep,kept know,knew,known lose,lost make,made mean,meant override,overrode,overridden overwrite,overwrote,overwritten pay,paid
		rebuild,rebuilt rewrite,rewrote,rewritten run,ran say,said see,saw,seen send,sent show,shown sleep,slept speak,spoke,spoken spend,spent
		stand,stood stick,stuck take,took,taken tell,told think,thought throw,threw,thrown understand,understood undo,undid,undone
		verify,verification win,won write,wrote,written`) {
		forms := strings.Split(verb, ",")
		for _, form := range forms[1:] {
			bases[form] = forms[0]
		}
	}
	return bases
}()

// framing words ask about the conversation or hold a sentence together. Code makes them rare, but they are seldom what answers.
var framing = stemSet(`human user person agent assistant say tell ask mention remind remember recall please exactly
	earlier ago far message conversation session chat cut last latest recent recently newest first would could let us ok okay
	one two three thing kind way get make use go going need want know think also still yet like d ll m re ve
	although though whether without within since besides apart regarding according instead rather else elsewhere ever never
	already actually really must might may shall many much several either neither another whose upon near among via anything something
	happen become come give take stand mean turn reason four five former`)

// failing words mark output that tells of a failure.
var failing = stemSet(`error fail fatal panic`)

// chatter is what a turn says besides its subject.
var chatter = stemSet(`yes yeah sure thanks good great fine nice right look continue carry proceed keep ahead next done try see`)

func stemSet(list string) map[string]bool {
	set := map[string]bool{}
	for word := range strings.FieldsSeq(list) {
		set[stem(word)] = true
	}
	return set
}
