package harness

import (
	"encoding/json"
	"strings"
	"time"
)

// These are the parts of the tools' results that tests and benchmarks read.
// They are written out again on purpose: a client knows only the JSON.

// Ref names an entity.
type Ref struct{ ID, Type, Label string }

// Name returns the label without what tells the entity from its namesakes.
func (r Ref) Name() string {
	name, _, _ := strings.Cut(r.Label, " (")
	return name
}

// Value is an attribute's value: a string as it is, and anything else as JSON.
type Value string

// UnmarshalJSON implements json.Unmarshaler.
func (v *Value) UnmarshalJSON(text []byte) error {
	if text[0] == '"' {
		return json.Unmarshal(text, (*string)(v))
	}
	*v = Value(text)
	return nil
}

// Entity is an entity in full.
type Entity struct {
	Ref
	Identity, Attributes map[string]Value
	Liveness             string
	Deleted              bool
}

// Count is the number of things of one type.
type Count struct {
	Type  string
	Count int
}

// Schema is the result of describe_schema.
type Schema struct {
	Description    string
	EntityTypes    []Count         `json:"entity_types"`
	RelationTypes  []Count         `json:"relation_types"`
	TotalEntities  int             `json:"total_entities"`
	TotalRelations int             `json:"total_relations"`
	BlindSpots     json.RawMessage `json:"blind_spots"`
}

// Found is the result of find_entities.
type Found struct {
	Entities   []Entity
	Total      int
	NextCursor string `json:"next_cursor"`
}

// Detail is the result of get_entity and of annotate_entity.
type Detail struct {
	Entity      Entity
	Annotations struct{ Values map[string]string }
}

// Neighborhood is the result of get_neighbors.
type Neighborhood struct {
	Neighbors []struct {
		Entity
		ViaRelation string `json:"via_relation"`
		Direction   string
	}
	Total int
}

// Path is the result of find_path.
type Path struct {
	Reachable bool
	Hops      int
}

// Impact is the result of impact_of.
type Impact struct {
	Impacted []struct {
		Ref
		Effect   string
		Lost, Of int
	}
	NextCursor string `json:"next_cursor"`
}

// Change is one entry in history.
type Change struct {
	ChangeType string    `json:"change_type"`
	EventTime  time.Time `json:"event_time"`
	Entity     *Ref
	Relation   *struct {
		Type     string
		From, To Ref
	}
	Diff map[string]struct{ Old, New Value }
}

// Timeline is the result of entity_history and of recent_changes.
type Timeline struct {
	Changes  []Change
	Total    int
	Suspects []struct {
		Entity  Ref
		Summary string
	}
}
