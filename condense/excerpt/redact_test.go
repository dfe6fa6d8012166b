package excerpt

import (
	"fmt"
	"strings"
	"testing"
)

// namedForms are ways to write a secret, at %s, beside its name.
var namedForms = []string{
	// Files of settings.
	"- name: DB_PASSWORD\n  value: %s",
	"- name: STRIPE_API_KEY\n  value: \"%s\"",
	"password: |\n  %s\n",
	"api_token: >-\n    %s\n",
	"    client-key-data: %s\n",
	"machine h.test login bob password %s",
	"machine h.test\n  login bob\n  password %s\n",
	`{"auths":{"r.test":{"auth":"%s"}}}`,
	"[database]\npassword = '%s'",
	`secret = """%s"""`,
	"[default]\naws_secret_access_key = %s\n",
	"spring.datasource.password=%s",
	"//registry.test/:_authToken=%s",
	"requirepass %s",
	"SECRET_KEY_BASE=%s",
	"API_TOKEN_PROD=%s",
	"DB_PASSWORD2=%s",
	"ENV API_KEY %s",
	"DB_PASSWORD=${DB_PASSWORD:-%s}",
	"variable \"db_password\" {\n  type    = string\n  default = \"%s\"\n}",
	`master_password = "%s"`,
	"Server=db;User Id=app;Pwd=%s;Encrypt=true",
	// Markup.
	"<password>%s</password>",
	"<apiKey>\n  %s\n</apiKey>",
	"<secret><![CDATA[%s]]></secret>",
	`<add key="ApiKey" value="%s" />`,
	`<property name="password">%s</property>`,
	"<name>db.password</name>\n<value>%s</value>",
	"<key>APIToken</key>\n\t<string>%s</string>",
	"| password | %s |",
	"**API key**: `%s`",
	// Code.
	`os.environ["API_KEY"] = "%s"`,
	`os.getenv("API_KEY", "%s")`,
	`const key = process.env.API_KEY || '%s';`,
	`const apiKey: string = "%s";`,
	`password: str = "%s"`,
	`SECRET = b'%s'`,
	`define('DB_PASSWORD', '%s');`,
	`'password' => '%s',`,
	`client.setPassword("%s");`,
	`req.Header.Set("X-Api-Key", "%s")`,
	`#define WIFI_PASSWORD "%s"`,
	`$env:API_TOKEN = "%s"`,
	`char api_key[64] = "%s";`,
	`let token: &'static str = "%s";`,
	`cfg.Token = []byte("%s")`,
	// Commands and statements.
	"INSERT INTO users (name, password) VALUES ('bob', '%s');",
	"deploy --api-key %s --yes",
	"deploy --client-secret='%s'",
	`["deploy", "--password", "%s"]`,
	"keytool -list -storepass %s",
	"java -Ddb.password=%s -jar a.jar",
	"aws configure set aws_secret_access_key %s",
	"aws ssm put-parameter --name /prod/db/password --value %s",
	"CREATE ROLE app WITH LOGIN PASSWORD '%s';",
	"ALTER USER app IDENTIFIED WITH mysql_native_password BY '%s';",
	"create user app identified by \"%s\";",
	// Headers, records and output.
	"PRIVATE-TOKEN: %s",
	`send(header, "Basic %s")`,
	"authorization: token %s",
	`{"Authorization": "Bearer %s"}`,
	"Set-Cookie: sid=%s; HttpOnly",
	`{"Name": "/prod/db/password", "Type": "SecureString", "Value": "%s"}`,
	`{"body":"{\"password\":\"%s\"}"}`,
	`{"log":"{\"body\":\"{\\\"token\\\": \\\"%s\\\"}\"}"}`,
	`{"out":"- name: DB_PASSWORD\n  value: %s\n"}`,
	`{"out":"\u001b[01;31m\u001b[KPASSWORD\u001b[m\u001b[K=%s"}`,
	"\x1b[01;31mPASSWORD\x1b[m=%s",
	"\x1b[35m.env\x1b[m:DB_\x1b[01;31m\x1b[KPASS\x1b[m\x1b[KWORD=%s",
	"token\t%s",
	`  ~ password = "old" -> "%s"`,
	"The password is %s",
	"Unseal Key 1: %s",
	"API token #12 = %s",
}

func wantRedacted(t *testing.T, form, secret string) {
	t.Helper()
	want := Plain(fmt.Sprintf(form, Redacted))
	if got := Redact(fmt.Sprintf(form, secret)); got != want || Redact(want) != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestANameGivesItsSecretAwayHoweverTheyAreJoined(t *testing.T) {
	for _, form := range namedForms {
		for _, secret := range []string{"q7Rw2LxZ0pVt9KbN4mYc8HdS", "XkQvTzLmWpRbNcYhGdJsFwKa", "5f4dcc3b5aa765d61d8327deb882cf99", "9j/+QxT4vB0kZr7Lw2Yp1g=="} {
			wantRedacted(t, form, secret)
		}
	}
}

func TestAPasswordMayBeAnyWordWhereItIsPlainlyGiven(t *testing.T) {
	for form, secret := range map[string]string{
		"- name: DB_PASSWORD\n  value: \"%s\"":                  "swordfish",
		"- name: DB_PASSWORD\n  value: %s\n":                    "swordfish",
		"  POSTGRES_PASSWORD: %s\n":                             "swordfish",
		"machine h.test login bob password %s":                  "swordfish",
		"<password>%s</password>":                               "swordfish",
		`os.environ["DB_PASSWORD"] = "%s"`:                      `it's \"two\" words`,
		`{"body":"{\"password\":\"%s\",\"a\":1}"}`:              "two words",
		"PGPASSWORD=%s psql":                                    "a&b;c!d",
		"AWS_SECRET_ACCESS_KEY=%s":                              "/9j+QxT4vB0kZr7Lw2Yp1g",
		"the password is %s":                                    "hunter22",
		"user,password\nbo,%s":                                  "swordfish",
		"| User | Password |\n|------|----------|\n| bo | %s |": "two words",
		"USER  PASSWORD\nbo    %s":                              "hunter22",
		"Password 2: %s":                                        "hunter22",
	} {
		wantRedacted(t, form, secret)
	}
}

func TestANameGivesAwayEverySecretOfItsList(t *testing.T) {
	for _, form := range []string{
		`"secrets": ["%[1]s", "staging", "%[1]s"], "build": "b7Tq2Lx9Zp0Vt4Kb"`,
		"{\n  \"unseal_keys_b64\": [\n    \"%[1]s\",\n    \"%[1]s\"\n  ]\n}",
		`{"out":"{\"apiTokens\": [\n\"%[1]s\",\n\"%[1]s\"]}"}`,
		"secrets:\n- keys:\n  - %[1]s\n  - %[1]s",
		"PASSWORDS = ['%[1]s', '%[1]s']",
		"tokens:\r\n  - %[1]s\r\n  - \"%[1]s\"\r\nbuild: b7Tq2Lx9Zp0Vt4Kb",
		`{"out":"tokens:\n- %[1]s\n- %[1]s\n"}`,
		"**Recovery keys:**\n\n1. `%[1]s`\n2. `%[1]s`\n\nThe build is b7Tq2Lx9Zp0Vt4Kb.",
	} {
		for _, secret := range []string{"q7Rw2LxZ0pVt9KbN4mYc8HdS", "9j/+QxT4vB0kZr7Lw2Yp1g==", "/9j+QxT4vB0kZr7Lw2Yp1g", "q7Rw2_LxZ0pVt_9KbN4mYc", "live_q7rw2lxz0pvt9kbn"} {
			wantRedacted(t, form, secret)
		}
	}
}

func TestAHeadingGivesAwayEverySecretOfItsColumn(t *testing.T) {
	for _, form := range []string{
		"Access key ID,Secret access key\r\nb7Tq2Lx9Zp0Vt4Kb,%[1]s\r\n",
		"\"name\",\"api_token\",\"build\"\n\"Baker, Bo\",\"%[1]s\",\"b7Tq2Lx9Zp0Vt4Kb\"\n\"Al\",\"\",\"\"\n\"Cy\",\"%[1]s\",\"\"",
		"user;token;password\nbo;%[1]s;%[1]s",
		"id\ttoken\tbuild\n1\t%[1]s\tb7Tq2Lx9Zp0Vt4Kb\n2\t%[1]s\t",
		"     1→token,user\n     2→%[1]s,bo",
		"     1\tuser,token\n     2\t\"Baker, Bo\",%[1]s",
		"\uFEFFtoken,user\n%[1]s,bo",
		"| Service | **API key** |\n|:--|-----:|\n| mail | `%[1]s` |\n| maps | %[1]s |\n\n| build | b7Tq2Lx9Zp0Vt4Kb |",
		" id | password\n----+---------\n  1 | %[1]s\n  2 | %[1]s\n(2 rows)",
		"┌──────┬─────┐\n│ name │ key │\n├──────┼─────┤\n│ prod │ %[1]s │\n└──────┴─────┘",
		"NAME   OWNER    TOKEN\nprod   bo       %[1]s\ntest            %[1]s\nThe build is b7Tq2Lx9Zp0Vt4Kb.",
		"name,password\nbo,%[1]s\nname,build,token\nbo,b7Tq2Lx9Zp0Vt4Kb,%[1]s",
		`{"out":"user,secret\r\nbo,%[1]s\r\nal,%[1]s\r\n"}`,
	} {
		for _, secret := range []string{"q7Rw2LxZ0pVt9KbN4mYc8HdS", "9j/+QxT4vB0kZr7Lw2Yp1g==", "/9j+QxT4vB0kZr7Lw2Yp1g", "live_q7rw2lxz0pvt9kbn"} {
			wantRedacted(t, form, secret)
		}
	}
}

func TestAPrivateKeyIsFoundBehindAnyMargin(t *testing.T) {
	row := strings.Repeat("MIIEvQ+B/9", 6)
	for _, margin := range []string{"    ", "\t", "-", "+  ", "    12→  ", "deploy/values.yaml-12-    ", "# "} {
		for _, end := range []string{margin + "-----END RSA PRIVATE KEY-----\n", ""} {
			block := margin + "-----BEGIN RSA PRIVATE KEY-----\n" + margin + "Proc-Type: 4,ENCRYPTED\n\n" + strings.Repeat(margin+row+"\n", 3) + end
			for _, text := range []string{block, strings.ReplaceAll(block, "\n", `\n`)} {
				if got := Redact("tls:\n" + text + "port: 443"); strings.Contains(got, "MIIE") || !strings.HasSuffix(got, "port: 443") {
					t.Errorf("got %q", got)
				}
			}
		}
	}
}

func TestCodeThatOnlySpeaksOfSecretsStaysReadable(t *testing.T) {
	for _, text := range []string{
		"token = lexer.next()", "token = tokens[index2]", "self.password = password", "apiKey = process.env.SHOP_API_KEY || process.env.OLD_SHOP_API_KEY", "getToken(SQLParser.RESULTPATH, 0)",
		"password = new_password\n", "password: str\n",
		"const token = refreshedAccessTokenValue;", "connect(user=user, password=db_password)", "func login(password string) error {",
		`fields = ["password", "username"]`, `input("Password: ") + "again"`, `{"password": "", "user": "baker2024"}`,
		`<label for="password">Your password</label>`, "<th>Password</th><th>Address</th>", "usage: login --token <token> --password <password> host",
		"DB_PASSWORD=\nS3_BUCKET=uploads2024", "- name: DB_PASSWORD\n  valueFrom:\n    secretKeyRef:\n      key: password\n- name: MODE\n  value: \"production\"",
		"TOKEN_URL=https://auth.test/oauth2/token", "password_file: /run/secrets/db", "--- PASS: TestParse2Tokens (0.01s)", "image: shop/auth:v1.22.3-alpine",
		`"key": "SHOP-1234"`, `"Key": "logs/2024/a1b2c3d4e5f6.json"`, "session: 123e4567-e89b-12d3-a456-426614174000", "Token::Identifier2(name)",
		"The password is required, and the token was refreshed.", "Refresh the token\n9fceb02d0ae598e95dc970b74767f19372d61af8 Fix the build",
		"Authorization: Bearer YOUR_API_TOKEN", "Password changed\n", "Refresh the token in 9fceb02d0ae598e95dc970b74767f19372d61af8", "the cause was identified by bisecting",
		`"secrets": ["DB_PASSWORD", "prod/shop/stripe"]`, `"keys": ["a", "logs/2024/a1b2c3d4e5f6.json", "123e4567-e89b-12d3-a456-426614174000"]`,
		`"sessions": [{"id": "b7Tq2Lx9Zp0Vt4Kb"}]`, "secrets:\n  - name: b7Tq2Lx9Zp0Vt4Kb", "Keys:\n- see b7Tq2Lx9Zp0Vt4Kb", "tokens = [101, 2023, 2003]", "Pass 2: linking", "Token 3: identifier",
		`tokens = ["IDENT", "TK_LBRC_RBRC_STR_NL", "KW_I8_I16_I32_I64"]`, "Missing keys:\n- blk.0.ffn_up.q4_k_m\n- conv2d_1_bn_3x3_s2\n- db_ssl_crt_pwd_fmt",
		"Pass 1: x86_64-pc-windows-msvc", "Token 3: IDENTIFIER1", `Token 12: "variable1"`,
		"type Login struct {\n\tPassword  string\n\tUsername  string\n}", "connect(\n  user, password,\n  host, port,\n)", "connect(\n  password,\n  hostname,\n)",
		"| Field | Type |\n|---|---|\n| password | string |\n| username | string |", "\tFILTER_PASS   = 0x2\n\tFILTER_ICMP6  = 0x4", "TOKEN        LINE\nIDENTIFIER1  4", "Key,Size\nlogs/2024/a1b2c3d4e5f6.json,12",
	} {
		if got := Redact(text); got != text {
			t.Errorf("%q became %q", text, got)
		}
	}
}
