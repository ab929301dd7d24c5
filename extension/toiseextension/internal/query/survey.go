package query

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/toise/toise/extension/toiseextension/internal/graph"
	"github.com/toise/toise/extension/toiseextension/internal/model"
	"github.com/toise/toise/extension/toiseextension/observe"
)

// surveySize is how many entities of a type are read to learn its keys.
const surveySize = 500

// Survey is the keys that a sample of one type's entities have, commonest first.
type Survey struct {
	Sampled         int
	Identity, Attrs []KeyUse
}

// KeyUse is how many entities of a sample have a key, and one of its values.
type KeyUse struct {
	Key     string
	Seen    int
	Example observe.Value
}

// Survey samples the entities of a type.
func (g *Graph) Survey(entityType string) Survey {
	var survey Survey
	identity, attrs := keyTally{}, keyTally{}
	for entity := range first(surveySize, g.Select(graph.Filter{Type: entityType}, 0)) {
		survey.Sampled++
		identity.add(entity.Identity)
		attrs.add(entity.Attrs)
	}
	survey.Identity, survey.Attrs = identity.sorted(), attrs.sorted()
	return survey
}

type keyTally map[string]*KeyUse

func (t keyTally) add(attrs observe.Attrs) {
	for key, value := range attrs.All() {
		use := t[key]
		if use == nil {
			use = &KeyUse{Key: key, Example: value}
			t[key] = use
		}
		use.Seen++
	}
}

func (t keyTally) sorted() []KeyUse {
	uses := make([]KeyUse, 0, len(t))
	for _, use := range t {
		uses = append(uses, *use)
	}
	slices.SortFunc(uses, func(a, b KeyUse) int { return cmp.Or(b.Seen-a.Seen, strings.Compare(a.Key, b.Key)) })
	return uses
}

// Shapes returns the shapes of the relations in the graph, commonest first.
func (g *Graph) Shapes() []model.Shape {
	counts := g.Counts().Relations
	return slices.SortedFunc(maps.Keys(counts), func(a, b model.Shape) int {
		return cmp.Or(counts[b]-counts[a],
			strings.Compare(a.Type, b.Type), strings.Compare(a.FromType, b.FromType), strings.Compare(a.ToType, b.ToType))
	})
}

// RelationCounts returns how many relations there are of each type.
func (g *Graph) RelationCounts() map[string]int {
	counts := make(map[string]int)
	for shape, count := range g.Counts().Relations {
		counts[shape.Type] += count
	}
	return counts
}

// HasEntityType reports whether an entity type is registered or in use.
func (g *Graph) HasEntityType(name string) bool {
	return g.Vocabulary().Entities[name] != nil || g.Counts().Entities[name] > 0
}

// HasRelationType reports whether a relation type is registered or in use.
func (g *Graph) HasRelationType(name string) bool {
	return g.Vocabulary().Relations[name] != nil || g.RelationCounts()[name] > 0
}

// EntityTypes lists the entity types that are registered or in use.
func (g *Graph) EntityTypes() []string {
	return sortedKeys(g.Vocabulary().Entities, g.Counts().Entities)
}

// RelationTypes lists the relation types that are registered or in use.
func (g *Graph) RelationTypes() []string {
	return sortedKeys(g.Vocabulary().Relations, g.RelationCounts())
}

func sortedKeys[A, B any](a map[string]A, b map[string]B) []string {
	keys := slices.AppendSeq(slices.Collect(maps.Keys(a)), maps.Keys(b))
	slices.Sort(keys)
	return slices.Compact(keys)
}
