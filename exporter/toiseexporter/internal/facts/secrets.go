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
	// Credentials before an address with no scheme, and Oracle's user/password@address.
	{"@", regexp.MustCompile(`(^|\s)[\w.-]+:[^\s@/]+@([\w.-]+(?::\d+)?/|[\w.-]+:\d+(?:\s|$))`), "$1$2"},
	{"oracle:", regexp.MustCompile(`(oracle:\w+:)\S+@`), "$1@"},
	// The query of a URL with no scheme.
	{"?", regexp.MustCompile(`^(\S*/[^\s?]*)\?\S*=\S*$`), "$1"},
	// A header, a bare bearer token, a line of YAML, a command's flag and a private key.
	{": ", regexp.MustCompile(`(?i)((?:authorization|cookie|password|passwd|secret|token|api[_.-]?key): +)[^\r\n]+`), "${1}[redacted]"},
	{"earer ", regexp.MustCompile(`([Bb]earer )[\w.~+/=-]{8,}`), "${1}[redacted]"},
	{"--", regexp.MustCompile(`(?i)(--[\w.-]*(?:password|passwd|secret|token|api[_.-]?key) +)[^\s-]\S*`), "${1}[redacted]"},
	{"PRIVATE KEY", regexp.MustCompile(`(?s)-----BEGIN[A-Z ]* PRIVATE KEY.*`), "[redacted]"},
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
var environments = Patterns{"env", "*.env", "envs", "*.envs", "environ", "*.environ", "environment", "*.environment"}

// isSecret spares empty text: the key is then a mere marker, such as that of a Service named token-issuer.
func (r *Reader) isSecret(key string, value pcommon.Value) bool {
	if value.Type() == pcommon.ValueTypeStr && value.Str() == "" {
		return false
	}
	if nested := value.Type() == pcommon.ValueTypeMap || value.Type() == pcommon.ValueTypeSlice; nested && environments.Match(key) {
		return true
	}
	if value.Type() == pcommon.ValueTypeMap && r.namesSecret(value.Map()) {
		return true
	}
	return r.isSecretKey(key)
}

// namesSecret reports whether a map is a pair whose name is a secret's, as Kubernetes and HTTP headers list them.
func (r *Reader) namesSecret(pair pcommon.Map) bool {
	name, named := pair.Get("name")
	if !named {
		name, named = pair.Get("key")
	}
	_, valued := pair.Get("value")
	return named && valued && r.isSecretKey(name.Str())
}

func (r *Reader) isSecretKey(key string) bool {
	if verdict, ok := r.verdicts.Load(key); ok {
		return verdict.(bool)
	}
	secret := r.Secrets.Match(strings.ToLower(key))
	if len(key) <= MaxKeyBytes && r.judged.Add(1) <= maxVerdicts {
		r.verdicts.Store(key, secret)
	}
	return secret
}
