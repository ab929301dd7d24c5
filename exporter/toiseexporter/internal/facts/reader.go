package facts

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
)

// Dialect says how attributes are spelled and which of them are secret.
type Dialect struct {
	// Spellings lists the other names of an attribute, best first.
	Spellings map[string][]string `yaml:"spellings"`
	// Synonyms maps an attribute's old values to the current ones.
	Synonyms map[string]map[string]string `yaml:"synonyms"`
	// Secrets match the lower-case keys, at any depth, that are never read.
	Secrets Patterns `yaml:"secrets"`
}

// Add extends the dialect with another.
func (d *Dialect) Add(other Dialect) {
	if d.Spellings == nil {
		d.Spellings, d.Synonyms = map[string][]string{}, map[string]map[string]string{}
	}
	for name, others := range other.Spellings {
		d.Spellings[name] = append(d.Spellings[name], others...)
	}
	for name, synonyms := range other.Synonyms {
		if d.Synonyms[name] == nil {
			d.Synonyms[name] = map[string]string{}
		}
		maps.Copy(d.Synonyms[name], synonyms)
	}
	for _, pattern := range other.Secrets {
		d.Secrets = append(d.Secrets, strings.ToLower(pattern))
	}
}

// Reader reads attributes in a dialect. It is safe for concurrent use.
type Reader struct {
	Dialect
	// current maps an attribute's other names to its current one.
	current map[string]string
	// families does the same for the starts of names.
	families [][2]string
	// verdicts remembers which keys are secret, up to maxVerdicts of them.
	verdicts sync.Map
	judged   atomic.Int64
}

const maxVerdicts = 1 << 14

// NewReader returns a reader of a dialect, which must not change afterwards.
func NewReader(d Dialect) *Reader {
	r := &Reader{Dialect: d, current: map[string]string{}}
	for _, name := range slices.Sorted(maps.Keys(d.Spellings)) {
		for _, other := range d.Spellings[name] {
			switch {
			case IsDerived(name) || other == name:
			case strings.HasSuffix(name, "*") && strings.HasSuffix(other, "*"):
				r.families = append(r.families, [2]string{other[:len(other)-1], name[:len(name)-1]})
			default:
				r.current[other] = name
			}
		}
	}
	return r
}

// CurrentName returns the name that Respell gives an attribute.
func (r *Reader) CurrentName(key string) string {
	for _, family := range r.families {
		if member, ok := strings.CutPrefix(key, family[0]); ok {
			return family[1] + member
		}
	}
	return cmp.Or(r.current[key], key)
}
