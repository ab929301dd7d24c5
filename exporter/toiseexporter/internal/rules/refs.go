package rules

import (
	"cmp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"go.opentelemetry.io/collector/pdata/pcommon"
	"go.opentelemetry.io/collector/pdata/xpdata/entity"

	"github.com/toise/toise/exporter/toiseexporter/internal/facts"
	"github.com/toise/toise/extension/toiseextension/observe"
)

// entityRefs claims the entities that a resource declares, and takes their attributes out of rest.
// Types that have a rule are left to it, since it knows better what identifies them.
func (sc *scene) entityRefs(resource pcommon.Resource, rest facts.Facts) (claims []observe.Claim) {
	if !sc.own {
		return nil
	}
	for _, ref := range entity.ResourceEntityRefs(resource).All() {
		entityType := sc.set.TypeName(ref.Type())
		idKeys, descriptionKeys := ref.IdKeys().AsRaw(), ref.DescriptionKeys().AsRaw()
		id, description := facts.Facts{}, facts.Facts{}
		id.Inherit(sc.facts, idKeys...)
		if sc.set.HasRule(entityType) || entityType == "" || len(id) == 0 || len(id) < len(idKeys) {
			continue
		}
		description.Inherit(sc.facts, descriptionKeys...)
		for _, key := range slices.Concat(idKeys, descriptionKeys) {
			delete(rest, key)
		}
		claims = append(claims, observe.Claim{
			Source: sc.source("entity ref", nil),
			Key:    observe.Key{Type: entityType, Attrs: id.Identity()},
			Proof:  cmp.Or(observe.Proof(sc.reporter.Proof), observe.Lives),
			Attrs:  description.Pack(sc.tally),
			Shared: true,
		})
	}
	return claims
}

// TypeName returns the name under which a producer's type is kept, or "" if it cannot be one.
func (s *Set) TypeName(name string) string {
	if len(name) > facts.MaxKeyBytes || !utf8.ValidString(name) || strings.ContainsFunc(name, unicode.IsControl) {
		return ""
	}
	return cmp.Or(s.dialect.Synonyms["entity.type"][name], strings.TrimSpace(name))
}
