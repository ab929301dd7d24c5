package facts

import (
	"encoding/json"
	"fmt"
	"math"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.opentelemetry.io/collector/pdata/pcommon"

	"github.com/toise/toise/exporter/toiseexporter/internal/notice"
	"github.com/toise/toise/extension/toiseextension/observe"
)

func read(t *testing.T, raw map[string]any) (f Facts, reasons []string) {
	attrs := pcommon.NewMap()
	require.NoError(t, attrs.FromRaw(raw))
	var tally notice.Tally
	f = NewReader(Dialect{Secrets: Patterns{"*password*"}}).Read(attrs, &tally)
	for _, n := range tally {
		reasons = append(reasons, n.Kind)
	}
	return f, reasons
}

func TestValuesKeepTheirTypes(t *testing.T) {
	f, reasons := read(t, map[string]any{
		"text": "a\xffb", "int": 7, "double": 1.5, "bool": true, "nan": math.NaN(), "bytes": []byte("hi"), "nothing": nil,
		"list":   []any{1, "a", nil, math.Inf(1)},
		"map":    map[string]any{"user": "app", "inner": []any{map[string]any{"DB_Password": "x", "url": "http://u:p@h/"}}},
		"$place": "forged",
	})
	text, err := json.Marshal(f.Pack(nil))
	require.NoError(t, err)
	assert.JSONEq(t, `{"text": "a\ufffdb", "int": 7, "double": 1.5, "bool": true, "nan": "NaN", "bytes": "aGk=",
		"list": [1, "a", null, "+Inf"], "map": {"user": "app", "inner": [{"url": "http://h/"}]}}`, string(text))
	assert.Empty(t, reasons)
}

func TestPairThatNamesASecretIsDropped(t *testing.T) {
	f, _ := read(t, map[string]any{"settings": []any{
		map[string]any{"name": "DB_PASSWORD", "value": "hunter2"}, map[string]any{"name": "PORT", "value": "80"},
	}})
	assert.JSONEq(t, `[{"name": "PORT", "value": "80"}]`, f.Text("settings"))
}

func TestLongTextIsCutButStaysDistinct(t *testing.T) {
	long := strings.Repeat("é", MaxValueBytes)
	f, reasons := read(t, map[string]any{"a": long + "a", "b": long + "b", "list": []any{long}, long: 1})
	assert.Len(t, f, 2)
	assert.LessOrEqual(t, len(f.Text("a")), MaxValueBytes)
	assert.True(t, utf8.ValidString(f.Text("a")))
	assert.NotEqual(t, f["a"], f["b"])
	assert.Equal(t, []string{"value_too_long"}, reasons)
}

func TestDeepValueIsDroppedAlone(t *testing.T) {
	var value any = "bottom"
	for range MaxDepth {
		value = []any{value}
	}
	f, reasons := read(t, map[string]any{"fits": value, "deep": map[string]any{"a": value}})
	assert.True(t, f.Has("fits"))
	assert.False(t, f.Has("deep"))
	assert.Equal(t, []string{"value_too_deep"}, reasons)
}

func TestTooManyAttributes(t *testing.T) {
	f := Facts{"team": observe.String("core")}
	for i := range MaxAttributes {
		f.Set(fmt.Sprint("label.", i), "x")
	}
	var tally notice.Tally
	packed := f.Pack(&tally)
	assert.Equal(t, MaxAttributes, packed.Len())
	assert.Equal(t, "core", packed.Text("team"))
	assert.Len(t, tally, 1)
}

func TestRedact(t *testing.T) {
	for text, want := range map[string]string{
		"https://example.com/a/b":                       "https://example.com/a/b",
		"ops@example.com":                               "ops@example.com",
		"see https://u:p@example.com/a?key=1#x now":     "see https://example.com/a now",
		"postgres://app:p/w?@db:5432/shop":              "postgres://db:5432/shop",
		"redis://:p@ss@cache":                           "redis://cache",
		"jdbc:sqlserver://db:1433;user=a;password=b":    "jdbc:sqlserver://db:1433",
		"app:hunter2@tcp(db:3306)/shop":                 "tcp(db:3306)/shop",
		"Server=db;Password=hunter2;Timeout=3":          "Server=db;Password=[redacted];Timeout=3",
		"app:hunter2@db:5432/shop":                      "db:5432/shop",
		"app:1.2@sha256:0123abcd":                       "app:1.2@sha256:0123abcd",
		"mailto:ops@example.com":                        "mailto:ops@example.com",
		"jdbc:oracle:thin:app/hunter2@db:1521:x":        "jdbc:oracle:thin:@db:1521:x",
		"/cart?signature=1":                             "/cart",
		"Authorization: Basic YTpi":                     "Authorization: [redacted]",
		"Bearer abc.def.ghi":                            "Bearer [redacted]",
		"user: app\npassword: a b\nport: 1":             "user: app\npassword: [redacted]\nport: 1",
		"run --db-password hunter2 --verbose":           "run --db-password [redacted] --verbose",
		"-----BEGIN RSA PRIVATE KEY-----\nAA":           "[redacted]",
		`--api-key="a b" --verbose`:                     "--api-key=[redacted] --verbose",
		`{"user": "app", "accessToken": "a\"b", "n":1}`: `{"user": "app", "accessToken": "[redacted]", "n":1}`,
	} {
		assert.Equal(t, want, Redact(text))
	}
}

func TestPatterns(t *testing.T) {
	for _, c := range []struct {
		pattern, text string
		want          bool
	}{
		{"", "", true}, {"", "a", false}, {"*", "", false}, {"*", "a", true},
		{"a*", "a", true}, {"a*", "ba", false}, {"*a", "ab", false}, {"a*a", "a", false},
		{"*b*", "abc", true}, {"a*b*c", "a-c-b-c", true}, {"a*b*c", "a-c-b", false},
	} {
		assert.Equal(t, c.want, Patterns{c.pattern}.Match(c.text), "%q against %q", c.pattern, c.text)
	}
}

func TestParseAddress(t *testing.T) {
	for text, want := range map[string]address{
		"DB.Example.com.:05432":  {"db.example.com", "5432"},
		"::ffff:10.0.0.1":        {"10.0.0.1", ""},
		"[2001:DB8:0::1]:443":    {"2001:db8::1", "443"},
		"[fe80::1%eth0]":         {"fe80::1", ""},
		"a:9092,b:9092":          {"a", "9092"},
		"/var/run/redis.sock":    {"localhost", ""},
		"user:password":          {},
		"_":                      {},
		"two words":              {},
		"<script>.example.com:1": {},
	} {
		assert.Equal(t, want, parseAddress(text), text)
	}
}

func TestLooksLikePod(t *testing.T) {
	for name, want := range map[string]bool{
		"cart-6d5cd7c8cb-xnwkf": true, "cart-7d9f8b6c5-abcde": true, "agent-7lgcr": true,
		"db-srv2b": false, "prod-k8sw2": false,
		"prod-sql22": false, "eu-db452": false, "web-01": false, "build-mgmtx": false, "gke-main-pool-1a2b3c4d-x7z9": false,
	} {
		assert.Equal(t, want, looksLikePod(name), name)
	}
}
