package query

import (
	"slices"

	"github.com/toise/toise/extension/toiseextension/internal/model"
	"github.com/toise/toise/extension/toiseextension/observe"
)

// maxQualifiers bounds the identities that are tried, which double with each qualifier.
const maxQualifiers = 6

// Predecessors returns the entities of its own type that an entity superseded, directly or through others.
// Each had part of the entity's key, so their ids can be computed and history need not be searched.
func (g *Graph) Predecessors(entity *model.Entity) (predecessors []model.Serial) {
	for _, identity := range partialIdentities(g.typeOf(entity), entity) {
		earlier := g.identified(entity.Type, identity)
		if earlier != nil && earlier.Serial != entity.Serial && g.successorOf(earlier).Entity.Serial == entity.Serial {
			predecessors = append(predecessors, earlier.Serial)
		}
	}
	return predecessors
}

// partialIdentities lists the identities that an entity would have had if less had been known of it.
func partialIdentities(kind *observe.EntityType, entity *model.Entity) (identities []observe.Attrs) {
	known := entity.Identity.Over(entity.Attrs.Keep(kind.Identifies))
	for _, identifier := range kind.Identity {
		if !identifier.CompleteIn(known) {
			continue
		}
		keySets := [][]string{identifier.Keys}
		for _, qualifier := range identifier.Qualifiers[:min(len(identifier.Qualifiers), maxQualifiers)] {
			if known.Text(qualifier) == "" {
				continue
			}
			for _, keys := range keySets {
				keySets = append(keySets, append(slices.Clip(keys), qualifier))
			}
		}
		for _, keys := range keySets {
			identity := known.Keep(func(key string) bool { return slices.Contains(keys, key) || !kind.Identifies(key) })
			if identity != entity.Identity && !slices.Contains(identities, identity) {
				identities = append(identities, identity)
			}
		}
	}
	return identities
}
