package query

import (
	"strings"

	"github.com/toise/toise/extension/toiseextension/internal/graph"
	"github.com/toise/toise/extension/toiseextension/internal/model"
)

// typeKey groups entities by their type.
const typeKey = "type"

// Search says which entities to find.
type Search struct {
	graph.Filter
	// Text is part of a name or an alias, in any case.
	Text string
	// GroupBy is a key by whose values all that are found are counted.
	GroupBy string
	After   model.Serial
	Limit   int
}

// Found is one page of a Search.
type Found struct {
	Entities []*model.Entity
	More     bool
	Total    int
	// Groups counts entities by value. Those without the key are under "".
	Groups map[string]int
}

// Find returns entities in order of serial. It reads beyond the page only to count what no index has counted.
func (g *Graph) Find(search Search) Found {
	var found Found
	add := func(entity *model.Entity) {
		if found.More = len(found.Entities) == search.Limit; !found.More {
			found.Entities = append(found.Entities, entity)
		}
	}
	if search.Text == "" && search.GroupBy == "" {
		found.Total = g.Count(search.Filter)
		for entity := range first(search.Limit+1, g.Select(search.Filter, search.After)) {
			add(entity)
		}
		return found
	}

	found.Groups = make(map[string]int)
	text := strings.ToLower(search.Text)
	for entity := range g.Select(search.Filter, 0) {
		if text != "" && !g.mentions(entity, text) {
			continue
		}
		found.Total++
		if search.GroupBy != "" {
			found.Groups[groupOf(entity, search.GroupBy)]++
		}
		if entity.Serial > search.After {
			add(entity)
		}
	}
	return found
}

// mentions reports whether text, in lower case, is part of one of the entity's handles.
func (g *Graph) mentions(entity *model.Entity, text string) bool {
	if strings.Contains(strings.ToLower(entity.Name), text) {
		return true
	}
	for _, alias := range g.typeOf(entity).Aliases {
		if strings.Contains(strings.ToLower(alias.Fill(entity.Identity, entity.Attrs)), text) {
			return true
		}
	}
	return false
}

func groupOf(entity *model.Entity, key string) string {
	value, ok := entity.Get(key)
	if !ok && key == typeKey {
		return entity.Type
	}
	return value.Text
}

func matches(entity *model.Entity, match map[string]string) bool {
	for key, text := range match {
		if value, ok := entity.Get(key); !ok || value.Text != text {
			return false
		}
	}
	return true
}
