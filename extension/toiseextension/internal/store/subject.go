package store

import (
	"github.com/toise/toise/extension/toiseextension/internal/model"
	"github.com/toise/toise/extension/toiseextension/observe"
)

// The kinds of subject, in the order in which changes at one instant are listed.
const (
	subjectRelation = iota + 1
	subjectEntity
	subjectRun
)

// Subject is what a version or a change is about.
type Subject struct {
	kind byte
	// from is the entity, where the subject is not a relation.
	from, to model.Serial
	relation string
	// ended tells an entity's runs of heartbeats apart.
	ended observe.Time
}

// EntitySubject returns the subject for an entity.
func EntitySubject(serial model.Serial) Subject { return Subject{kind: subjectEntity, from: serial} }

// RelationSubject returns the subject for a relation.
func RelationSubject(key model.RelationKey) Subject {
	return Subject{kind: subjectRelation, from: key.From, to: key.To, relation: key.Type}
}

func runSubject(serial model.Serial, ended observe.Time) Subject {
	return Subject{kind: subjectRun, from: serial, ended: ended}
}

func (s Subject) relationKey() model.RelationKey {
	return model.RelationKey{From: s.from, To: s.to, Type: s.relation}
}

func (b buffer) subject(s Subject, names *names) buffer {
	b = b.byte(s.kind).serial(s.from)
	switch s.kind {
	case subjectRelation:
		return b.serial(s.to).fixed16(names.number(s.relation))
	case subjectRun:
		return b.newestFirst(s.ended)
	}
	return b
}

func (c *cursor) subject() Subject {
	s := Subject{kind: c.byte(), from: c.serial()}
	switch s.kind {
	case subjectRelation:
		s.to, s.relation = c.serial(), c.reader.names.of(c.fixed16())
	case subjectRun:
		s.ended = c.newestFirst()
	}
	return s
}

func (b buffer) class(class model.Class, names *names) buffer {
	b = names.append(b.byte(byte(class.Change)), class.Type)
	if class.Change.OfRelation() {
		b = names.append(names.append(b, class.FromType), class.ToType)
	}
	return b
}

func (c *cursor) class() model.Class {
	class := model.Class{Change: model.ChangeType(c.byte()), Shape: model.Shape{Type: c.name()}}
	if class.Change.OfRelation() {
		class.FromType, class.ToType = c.name(), c.name()
	}
	return class
}
