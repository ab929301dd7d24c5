// Package entityevents reads the log records in which producers state or delete entities.
package entityevents

import (
	"cmp"
	"time"

	"go.opentelemetry.io/collector/pdata/plog"
)

// format names the attributes of one generation of entity events.
type format struct {
	entityType, id, description, interval string
	unit                                  time.Duration
}

var (
	current = format{"entity.type", "entity.id", "entity.description", "entity.report.interval", time.Second}
	legacy  = format{"otel.entity.type", "otel.entity.id", "otel.entity.attributes", "otel.entity.interval", time.Millisecond}
)

// Kind is the name of an event.
type Kind string

const (
	state              Kind = "entity.state"
	deletion           Kind = "entity.delete"
	legacyState        Kind = "entity_state"
	legacyDeletion     Kind = "entity_delete"
	relationshipState  Kind = "entity_relationship_state"
	relationshipDelete Kind = "entity_relationship_delete"
	// unknownKind is that of a record that calls itself an entity event, but none of the above.
	unknownKind Kind = "unknown"
)

// KindOf returns the kind of entity event that a record is, or "" for an ordinary log. It does not allocate.
func KindOf(record plog.LogRecord) Kind {
	if kind := Kind(record.EventName()); kind == state || kind == deletion {
		return kind
	}
	for key, value := range record.Attributes().All() {
		switch key {
		case "otel.entity.event.type":
			return cmp.Or(Kind(value.Str()), unknownKind)
		case "event.name": // where the name went before records had a field for it
			if kind := Kind(value.Str()); kind == state || kind == deletion {
				return kind
			}
		}
	}
	return ""
}
