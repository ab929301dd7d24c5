package toisetest

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/stretchr/testify/require"

	"github.com/toise/toise/extension/toiseextension/internal/graph"
	"github.com/toise/toise/extension/toiseextension/internal/model"
	"github.com/toise/toise/extension/toiseextension/observe"
)

// Entity is an entity in the live graph.
type Entity struct {
	ID, Type, Name, Label, Liveness string
	Identity, Attrs                 observe.Attrs
}

// Relation is a relation in the live graph.
type Relation struct {
	Type     string
	From, To Entity
	Attrs    observe.Attrs
}

func (e Entity) String() string { return e.Type + ":" + e.Label }

func (r Relation) String() string { return fmt.Sprintf("%s -%s-> %s", r.From, r.Type, r.To) }

func plain(e *model.Entity) Entity {
	return Entity{ID: e.ID(), Type: e.Type, Name: e.Name, Label: e.Label, Liveness: e.Liveness.String(), Identity: e.Identity, Attrs: e.Attrs}
}

// Read lends a view of the graph at a time.
func (g *Graph) Read(at graph.At, read func(graph.View)) {
	db, _ := g.set.Graph(observe.DefaultGraph)
	view, err := db.View(at)
	require.NoError(g.t, err)
	defer view.Close()
	read(view)
	require.NoError(g.t, view.Err())
}

// Entities returns the live entities, in order of type and label.
func (g *Graph) Entities() (entities []Entity) {
	g.Read(graph.At{}, func(view graph.View) { entities = entitiesIn(view) })
	return entities
}

func entitiesIn(view graph.View) (entities []Entity) {
	for e := range view.Select(graph.Filter{}, 0) {
		entities = append(entities, plain(e))
	}
	slices.SortFunc(entities, func(a, b Entity) int { return cmp.Or(cmp.Compare(a.String(), b.String()), cmp.Compare(a.ID, b.ID)) })
	return entities
}

// Relations returns the live relations, in order.
func (g *Graph) Relations() (relations []Relation) {
	g.Read(graph.At{}, func(view graph.View) { relations = relationsIn(view) })
	return relations
}

func relationsIn(view graph.View) (relations []Relation) {
	for e := range view.Select(graph.Filter{}, 0) {
		for r := range view.Relations(e.Serial, graph.Outgoing) {
			relations = append(relations, Relation{Type: r.Type, From: plain(e), To: plain(view.Entity(r.To)), Attrs: r.Attrs})
		}
	}
	slices.SortFunc(relations, func(a, b Relation) int {
		return cmp.Or(cmp.Compare(a.String(), b.String()), cmp.Compare(a.From.ID, b.From.ID), cmp.Compare(a.To.ID, b.To.ID))
	})
	return relations
}

// Notices returns the kinds of input that did not reach the graph.
func (g *Graph) Notices() (notices []observe.Notice) {
	g.Read(graph.At{}, func(view graph.View) {
		for _, n := range view.Intake().Notices {
			notices = append(notices, n.Notice)
		}
	})
	return notices
}

// Dump returns the live graph, a line for each entity and then for each relation.
func (g *Graph) Dump() string { return g.DumpAt(graph.At{}) }

// DumpAt is Dump for any time.
func (g *Graph) DumpAt(at graph.At) string {
	var out strings.Builder
	g.Read(at, func(view graph.View) {
		for _, e := range entitiesIn(view) {
			if fmt.Fprint(&out, e); e.Liveness != model.Alive.String() {
				fmt.Fprintf(&out, " [%s]", e.Liveness)
			}
			fmt.Fprintln(&out, pairs(e.Attrs))
		}
		for _, r := range relationsIn(view) {
			fmt.Fprintln(&out, r.String()+pairs(r.Attrs))
		}
	})
	return out.String()
}

func pairs(attrs observe.Attrs) (text string) {
	for key, value := range attrs.All() {
		text += " " + key + "=" + value.Text
	}
	return text
}

// History returns every change but heartbeats, oldest first, with its time since Start.
func (g *Graph) History() string {
	var lines []string
	g.Read(graph.At{}, func(view graph.View) {
		for c := range view.Changes(graph.Window{}, "") {
			lines = append(lines, fmt.Sprintf("%s %s %s\n", c.EventTime.Std().Sub(Start).Round(1e6), c.Change, describe(view, c)))
		}
	})
	slices.Reverse(lines)
	return strings.Join(lines, "")
}

func describe(view graph.View, c model.Change) (text string) {
	before, after := view.Earlier(c.EventTime-1), view.Earlier(c.EventTime)
	var deletion *model.Deletion
	var deltas []model.Delta
	if c.Change.OfRelation() {
		old, _ := before.Relation(c.Relation())
		now, _ := after.Relation(c.Relation())
		text = Relation{Type: c.Type, From: plain(after.LastKnown(c.From)), To: plain(after.LastKnown(c.To))}.String()
		if deletion = now.Deletion; c.Change == model.RelationAttributeChanged {
			deltas = model.Diff(old.Attrs, now.Attrs)
		}
	} else {
		now := after.LastKnown(c.Entity)
		if text, deletion = plain(now).String(), now.Deletion; c.Change != model.EntityCreated {
			deltas = model.Diff(before.Entity(c.Entity).State(), now.State())
		}
	}
	for _, d := range deltas {
		text += fmt.Sprintf(" %s:%s>%s", d.Key, cmp.Or(d.Old, new(observe.Value)).Text, cmp.Or(d.New, new(observe.Value)).Text)
	}
	if deletion != nil {
		text += " (" + strings.TrimSpace(deletion.Source.String()+" "+deletion.Reason) + ")"
	}
	return text
}
