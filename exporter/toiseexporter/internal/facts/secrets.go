package facts

import (
	"regexp"
	"strings"

	"go.opentelemetry.io/collector/pdata/pcommon"
)

// redactions find secrets inside text. Each is tried only on text that has its hint.
var redactions = []struct {
	hint        string
	secret      *regexp.Regexp
	replacement string
}{
	// A URL's credentials, even if the password has a stray slash in it.
	{"://", regexp.MustCompile(`://(?:[^/\s]*|[^/\s:]*:[^\s@]*)@`), "://"},
	// A URL's query, fragment or driver properties.
	{"://", regexp.MustCompile(`(://[^\s?#;"]*)[?#;][^\s"]*`), "$1"},
	// The credentials of a data source name: user:password@tcp(host).
	{"@", regexp.MustCompile(`[^\s:]+:\S*@(tcp|unix)\(`), "$1("},
	// A setting in a connection string, a command or embedded JSON.
	{"=", regexp.MustCompile(`(?i)((?:password|passwd|pwd|secret|token|api[_.-]?key|accountkey)\w*\s*=\s*)(?:"[^"]*"|'[^']*'|[^\s;&]+)`), "${1}[redacted]"},
	{`":`, regexp.MustCompile(`(?i)((?:password|passwd|secret|token|api[_.-]?key)\w*"\s*:\s*)"(?:[^"\\]|\\.)*"`), `$1"[redacted]"`},
}

// Redact removes the secrets that can be recognised inside text.
func Redact(text string) string {
	for _, rule := range redactions {
		if strings.Contains(text, rule.hint) {
			text = rule.secret.ReplaceAllString(text, rule.replacement)
		}
	}
	return text
}

// environments hold variables when they are lists or maps. As text they are a name, such as prod.
var environments = Patterns{"env", "*.env", "environment", "*.environment"}

// isSecret spares empty text: the key is then a mere marker, such as that of a Service named token-issuer.
func (r *Reader) isSecret(key string, value pcommon.Value) bool {
	if value.Type() == pcommon.ValueTypeStr && value.Str() == "" {
		return false
	}
	if nested := value.Type() == pcommon.ValueTypeMap || value.Type() == pcommon.ValueTypeSlice; nested && environments.Match(key) {
		return true
	}
	if verdict, ok := r.verdicts.Load(key); ok {
		return verdict.(bool)
	}
	secret := r.Secrets.Match(strings.ToLower(key))
	if len(key) <= MaxKeyBytes && r.judged.Add(1) <= maxVerdicts {
		r.verdicts.Store(key, secret)
	}
	return secret
}
