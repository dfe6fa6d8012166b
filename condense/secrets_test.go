package condense_test

import (
	"strings"
	"testing"
)

func TestAReceiptQuotesNoSecret(t *testing.T) {
	s := newScript()
	s.human("Set up the shop's hook.")
	s.run(call{tool: "mcp__shop__create_hook", args: object{"title": "orders"}, output: `{"id": "hook-4711", "key": "SHOP-12",` +
		`"writeKey": "123e4567-e89b-12d3-a456-426614174000", "apiKey": "swordfishandmarlin",` +
		`"url": "https:\/\/baker:hunter@shop.test\/hook?a=1\u0026sig=q7Rw2LxZ0p"}`})
	record := recordOf(t, s)
	wantIn(t, record, "id: hook-4711", "key: SHOP-12", "https://baker:[redacted]@shop.test/hook?a=1&sig=[redacted]")
	wantTimes(t, listUnder(record, "lasting effect"), 0, "426614174000", "swordfish")
}

func TestAnArgumentIsNotQuotedWithoutTheNameThatGivesItAway(t *testing.T) {
	s := newScript()
	s.human("Set up the shop's database.")
	s.run(call{tool: "mcp__shop__create_service", output: "Created.", args: object{
		"password": "swordfish", "env": []object{{"name": "DB_PASSWORD", "value": "marlin"}, {"name": "MODE", "value": "staging"}},
	}})
	record := recordOf(t, s)
	wantIn(t, record, "DB_PASSWORD=[redacted]", "MODE staging")
	wantTimes(t, strings.ToLower(record), 0, "swordfish", "marlin")
}

func TestListedAndNumberedSecretsAreNotQuoted(t *testing.T) {
	s := newScript()
	s.human("Unseal the vault.\nUnseal Key 1: q7Rw2LxZ0pVt9KbN4mYc\n" + `{"secrets": ["XkQ4vTz9LmW2pRbN7cYh", "Zp3Gd8JsFw5KaT1uVx6B"]}`)
	record := recordOf(t, s)
	wantIn(t, record, "Unseal Key 1: [redacted]", `["[redacted]", "[redacted]"]`)
}

func TestAColumnOfSecretsIsNotQuoted(t *testing.T) {
	s := newScript()
	s.human("Create these accounts.\nuser,password,role\nbaker,swordfish,admin")
	record := recordOf(t, s)
	wantIn(t, record, "baker,[redacted],admin")
	wantTimes(t, record, 0, "swordfish")
}
