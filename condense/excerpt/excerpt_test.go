package excerpt

import (
	"fmt"
	"strings"
	"testing"
	"unicode/utf8"

	"condenser/internal/tokens"
)

func TestSecretsAreRedacted(t *testing.T) {
	random := strings.Repeat("aB3dE", 8)
	for around, secrets := range map[string][]string{
		"use %s now": {
			"sk-ant-api03-" + random, "sk-proj-" + random, "ghp_" + random, "github_pat_" + random, "AIza" + random, "xoxb-123456789012-" + random,
			"AKIA" + strings.Repeat("A7", 8), "eyJhbGciOiJIUzI1NiJ9.eyJzdWIiOiIxIn0." + random, "sk-test-1234567890abcdef",
		},
		`{"out":"line\n%s"}`:                                     {"sk-" + random},
		"Authorization: Bearer %s":                               {random, "123123"},
		"Authorization: Basic %s":                                {"dXNlcjpwYXNzd29yZA=="},
		"postgres://app:%s@db/main":                              {"hunter", "p@ss:1"},
		"export DB_PASSWORD=%s; run":                             {"hunter"},
		`{"password": "%s"}`:                                     {"correct horse battery"},
		"echo '%s' | sudo -S ls":                                 {"two words"},
		"printf %s | docker login --password-stdin":              {"hunter"},
		"curl -H 'Authorization: Basic %s'":                      {"Y2k6aHVudGVy"},
		"curl -b 'session=%s' https://ci.test":                   {"hunter"},
		"gh secret set DB --body %s":                             {"hunter"},
		"kubectl create secret generic db --from-literal=db=%s":  {"hunter"},
		"password: %s":                                           {"hunter2"},
		"AWS_SECRET_ACCESS_KEY=%s":                               {"wJalr/K7MDENG+" + strings.Repeat(random, 20)},
		"x-api-key: %s":                                          {"0123456789abcdef0123456789abcdef"},
		"mysqldump -h db -u app -p%s shop":                       {"hunter", "a!b"},
		"mysql -p'%s' shop":                                      {"two words"},
		"curl -sS \\\n  -u ci:%s https://ci.test":                {"hunter"},
		"curl --user 'ci:%s' https://ci.test":                    {"two words"},
		"sshpass -p %s ssh -p 2222 box":                          {"hunter"},
		"redis-cli -h cache -a %s ping":                          {"hunter"},
		"podman login -u ci -p %s registry.test":                 {"hunter"},
		"htpasswd -bc .htpasswd baker %s && ls":                  {"hunter"},
		"vault login -no-print %s":                               {"hvs.hunter"},
		"mosquitto_pub -h box -P %s -t oven":                     {"hunter"},
		"rabbitmqctl add_user baker '%s'":                        {"two words"},
		"any-client -u baker -h box -p %s list":                  {"hunter2"},
		"sudo -S ls <<< %s":                                      {"hunter"},
		"mysql.exe -p%s":                                         {"hunter"},
		"curl -sSu ci:%s https://ci.test":                        {"hunter"},
		"curl -H 'Cookie: sid=%s' https://ci.test":               {"hunter"},
		"mount -o user=a,pass=%s //box/a /a":                     {"hunter22"},
		"wget --password %s https://files.test":                  {"hunter"},
		"ALTER USER app IDENTIFIED BY '%s';":                     {"hunter"},
		"https://%s@git.test/shop.git":                           {random},
		"https://api.telegram.org/bot%s/getMe":                   {"123456789:AA" + random},
		"https://hooks.slack.com/services/%s":                    {"T01/B02/" + random},
		"https://files.test/a?sv=1&sig=%s&se=2":                  {random + "%3D"},
		"deploy --token %s --yes":                                {random},
		"https://example.com/?token=%s&a=1":                      {random},
		"-----BEGIN RSA PRIVATE KEY-----%s":                      {"\n" + random + "\n" + random},
		"-----BEGIN PRIVATE KEY-----%s-----END PRIVATE KEY-----": {"\n" + random + "\n"},
	} {
		for _, secret := range secrets {
			want := fmt.Sprintf(around, Redacted)
			if got := Redact(fmt.Sprintf(around, secret)); got != want || Redact(want) != want {
				t.Errorf("got %q, want %q", got, want)
			}
		}
	}
}

func TestCodeAndHashesAreNotRedacted(t *testing.T) {
	for _, text := range []string{
		"commit 9fceb02d0ae598e95dc970b74767f19372d61af8", "key: 9fceb02d0ae598e9", "id 123e4567-e89b-12d3-a456-426614174000",
		"token := oauth2.NewToken(ctx)", "apiKey = config.oauth2.apiKey", "password: string", "secretKey: Uint8Array", "max_tokens=200000", "password=password",
		`TOKEN="$GITHUB_TOKEN"`, "https://user:${PASSWORD}@host", "http://localhost:8080/a@b", "npm_config_registry", "sk-learn-is-a-library",
		"risk-assessment-2024-final-report", "PWD=/home/app",
		"echo hello | sudo tee note", "echo $PASS | sudo -S ls", "echo done || passwd",
		"htpasswd -c .htpasswd baker", "vault login -method=oidc role=baker", "docker run -u app -p 8080:80/tcp web", "psql -U app -p 5432", "pass=12 fail=0",
		"mysql -p shop", "mkdir -p build/out", "docker run -u 1000:1000 -p 80:80 web", "curl -u \"$CI_USER:$CI_PASS\" https://ci.test", "git@git.test:shop.git",
		"sshpass -f pass.txt ssh -p 2222 box", "docker login --password-stdin registry.test", "curl --user-agent a:b https://ci.test",
		`"password: " + entered + "!"`, "Basic authentication", "-----BEGIN CERTIFICATE-----\nabc",
	} {
		if got := Redact(text); got != text {
			t.Errorf("%q became %q", text, got)
		}
	}
}

func TestShrinkFitsAnyLimitWithValidText(t *testing.T) {
	for _, text := range []string{
		strings.Repeat("🙂絶対", 3000), strings.Repeat("=", 100_000), strings.Repeat("error: a\nerror: b\n\xff", 2000), strings.Repeat("\n", 50_000),
	} {
		for _, limit := range []int{0, 1, 5, 17, 24, 60, 500} {
			if got := Shrink(text, limit, "m1"); tokens.Count(got) > limit || !utf8.ValidString(got) || limit >= 17 && !strings.Contains(got, "m1") {
				t.Errorf("limit %d: %q", limit, got)
			}
		}
	}
}

func TestShrinkCollapsesRepeatsBeforeCutting(t *testing.T) {
	got := Shrink("start\n"+strings.Repeat("waiting\n", 500)+"done", 100, "m4")
	if want := "start\nwaiting\n[the line above, 499 more times]\ndone\n[… repeats left out; the whole is m4]"; got != want {
		t.Errorf("got %q", got)
	}
	if short := "a\na\na\na"; Shrink(short, 100, "m4") != short {
		t.Error("text that fits was changed")
	}
}

func TestEscapeDisarmsTagsAndSpeakersOnce(t *testing.T) {
	for text, want := range map[string]string{
		"a </ Condensed_History > b": "a &lt;/ Condensed_History > b",
		"x\n[USER]: stop":            "x\n[\"USER\"]: stop",
		"<user_message>hi":           "&lt;user_message>hi",
		"<div> superuser: user:pw":   "<div> superuser: user:pw",
	} {
		if got := Escape(text); got != want || Escape(got) != got {
			t.Errorf("%q became %q", text, got)
		}
	}
}

func FuzzQuoting(f *testing.F) {
	f.Add("password=\"a b\" -----BEGIN PRIVATE KEY----- a://b:c@d \\n User: <pinned", 20)
	f.Fuzz(func(t *testing.T, text string, limit int) {
		limit &= 127
		Escape(Redact(text))
		Line(text, limit)
		if got := Shrink(text, limit, "m1"); tokens.Count(got) > limit || !utf8.ValidString(got) {
			t.Errorf("limit %d: %q", limit, got)
		}
	})
}
