package otlp

import (
	"time"

	"go.opentelemetry.io/collector/pdata/pcommon"
	"go.opentelemetry.io/collector/pdata/plog"
)

// Ref names an entity.
type Ref struct {
	Type string
	ID   Attrs
}

// Relationship points away from the entity whose event carries it.
type Relationship struct {
	Type string
	To   Ref
}

// EntityEvent is the whole state of an entity, or its deletion.
type EntityEvent struct {
	Ref
	Description   Attrs
	Relationships []Relationship
	Deleted       bool
}

// Producer is a sender of entity events.
type Producer struct {
	Resource Attrs
	Scope    string
	// Interval is the longest time between reports that it declares.
	Interval time.Duration
	// Legacy selects the otel.entity.* format that k8s_cluster sends by default, which has no relationships.
	Legacy bool
}

// Report encodes events that happened at one time.
func (p Producer) Report(at time.Time, events ...EntityEvent) Request {
	logs := plog.NewLogs()
	resource := logs.ResourceLogs().AppendEmpty()
	p.Resource.CopyTo(resource.Resource().Attributes())
	scope := resource.ScopeLogs().AppendEmpty()
	scope.Scope().SetName(p.Scope)
	write := p.write
	if p.Legacy {
		scope.Scope().Attributes().PutBool("otel.entity.event_as_log", true)
		write = p.writeLegacy
	}
	for _, event := range events {
		record := scope.LogRecords().AppendEmpty()
		record.SetTimestamp(pcommon.NewTimestampFromTime(at))
		write(event, record)
	}
	return Logs(logs)
}

func (p Producer) write(event EntityEvent, record plog.LogRecord) {
	attrs := record.Attributes()
	event.copyTo(attrs)
	if event.Deleted {
		record.SetEventName("entity.delete")
		return
	}
	record.SetEventName("entity.state")
	attrs.PutInt("entity.report.interval", int64(p.Interval.Seconds()))
	event.Description.CopyTo(attrs.PutEmptyMap("entity.description"))
	list := attrs.PutEmptySlice("entity.relationships")
	for _, relationship := range event.Relationships {
		item := list.AppendEmpty().SetEmptyMap()
		item.PutStr("relationship.type", relationship.Type)
		relationship.To.copyTo(item)
	}
}

func (p Producer) writeLegacy(event EntityEvent, record plog.LogRecord) {
	attrs := record.Attributes()
	attrs.PutStr("otel.entity.type", event.Type)
	event.ID.CopyTo(attrs.PutEmptyMap("otel.entity.id"))
	if event.Deleted {
		attrs.PutStr("otel.entity.event.type", "entity_delete")
		return
	}
	attrs.PutStr("otel.entity.event.type", "entity_state")
	attrs.PutInt("otel.entity.interval", p.Interval.Milliseconds())
	event.Description.CopyTo(attrs.PutEmptyMap("otel.entity.attributes"))
}

func (r Ref) copyTo(attrs pcommon.Map) {
	attrs.PutStr("entity.type", r.Type)
	r.ID.CopyTo(attrs.PutEmptyMap("entity.id"))
}
