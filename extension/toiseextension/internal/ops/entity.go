package ops

import (
	"cmp"
	"slices"

	"github.com/toise/toise/extension/toiseextension/internal/graph"
	"github.com/toise/toise/extension/toiseextension/internal/model"
	"github.com/toise/toise/extension/toiseextension/internal/query"
	"github.com/toise/toise/extension/toiseextension/observe"
)

// Ref names an entity.
type Ref struct {
	ID    string `json:"id"`
	Type  string `json:"type"`
	Label string `json:"label"`
}

func refOf(entity *model.Entity) Ref { return Ref{entity.ID(), entity.Type, entity.Label} }

func (c *call) refTo(serial model.Serial) Ref { return refOf(c.graph.Known(serial)) }

// Entity is an entity in full, or only its Ref when the verbosity is compact.
type Entity struct {
	Ref
	Identity   *observe.Attrs `json:"identity,omitempty"`
	Attributes *observe.Attrs `json:"attributes,omitempty"`
	Liveness   string         `json:"liveness,omitempty" jsonschema:"alive, silent or ended"`
	FirstSeen  observe.Time   `json:"first_seen,omitzero"`
	LastSeen   observe.Time   `json:"last_seen,omitzero"`
	Deleted    bool           `json:"deleted,omitempty"`
	DeletedAt  observe.Time   `json:"deleted_at,omitzero"`
	Deletion
}

func (c *call) entityOf(entity *model.Entity, verbosity Verbosity) Entity {
	out := Entity{Ref: refOf(entity), Deleted: entity.Deletion != nil}
	if verbosity == Compact {
		return out
	}
	out.Identity, out.Attributes, out.Liveness = &entity.Identity, &entity.Attrs, entity.Liveness.String()
	out.FirstSeen, out.LastSeen = entity.FirstSeen, max(entity.FirstSeen, min(entity.Pulse.Last(), c.graph.Time()))
	if out.Deleted {
		out.DeletedAt, out.Deletion = entity.Since, c.deletionOf(entity.Deletion)
	}
	return out
}

// Deletion says why something left the graph.
type Deletion struct {
	DeleteSource string `json:"delete_source,omitempty"`
	DeleteReason string `json:"delete_reason,omitempty"`
	SupersededBy string `json:"superseded_by,omitempty"`
}

func (c *call) deletionOf(deletion *model.Deletion) Deletion {
	if deletion == nil {
		return Deletion{}
	}
	out := Deletion{DeleteSource: deletion.Source.String(), DeleteReason: deletion.Reason}
	if deletion.Successor != 0 {
		out.SupersededBy = c.graph.Known(deletion.Successor).ID()
	}
	return out
}

// Relation is a relation between two entities.
type Relation struct {
	Type       string        `json:"type"`
	From       Ref           `json:"from"`
	To         Ref           `json:"to"`
	Attributes observe.Attrs `json:"attributes,omitempty"`
}

// Direction is the way a relation runs, seen from one of its ends.
type Direction string

// The directions. As an argument, the zero value is Both too.
const (
	Outgoing Direction = "outgoing"
	Incoming Direction = "incoming"
	Both     Direction = "both"
)

func (d Direction) inGraph() graph.Direction {
	switch d {
	case Outgoing:
		return graph.Outgoing
	case Incoming:
		return graph.Incoming
	default:
		return graph.Both
	}
}

// Via is the relation by which an entity was reached.
type Via struct {
	ViaRelation string    `json:"via_relation,omitempty"`
	Direction   Direction `json:"direction,omitempty"`
}

func viaOf(hop query.Hop) Via {
	if hop.Direction() == graph.Outgoing {
		return Via{hop.Relation.Type, Outgoing}
	}
	return Via{hop.Relation.Type, Incoming}
}

// Evidence is one source's word for an entity or a relation.
type Evidence struct {
	Source    string         `json:"source"`
	Signal    observe.Signal `json:"signal"`
	FirstSeen observe.Time   `json:"first_seen"`
	LastSeen  observe.Time   `json:"last_seen"`
	TraceID   string         `json:"trace_id,omitempty"`
}

// evidenceOf lists up to limit sources. Where there are more, those heard from last are kept.
func evidenceOf(sources []model.Evidence, limit int) []Evidence {
	if len(sources) > limit {
		byRecency := func(a, b model.Evidence) int { return cmp.Compare(b.LastSeen, a.LastSeen) }
		sources = slices.SortedStableFunc(slices.Values(sources), byRecency)[:limit]
	}
	return each(sources, func(e model.Evidence) Evidence {
		return Evidence{e.Source.Name, e.Source.Signal, e.FirstSeen, e.LastSeen, e.TraceID}
	})
}

// Annotations are people's notes on an entity.
type Annotations struct {
	Values    observe.Attrs `json:"values"`
	Author    string        `json:"author,omitempty"`
	UpdatedAt observe.Time  `json:"updated_at,omitzero"`
}
