package store

import (
	"errors"
	"maps"
	"slices"
	"sync/atomic"
)

// MaxNames is the most types of entity and relation that a graph can ever have.
const MaxNames = 4096

// names numbers the types, so that keys and records need not spell them. Number 0 is the empty name.
// Only the writer adds to it.
type names struct{ table atomic.Pointer[nameTable] }

type nameTable struct {
	byNumber []string
	numbers  map[string]uint16
}

func loadNames(s *Store) (*names, error) {
	table := &nameTable{byNumber: []string{""}, numbers: map[string]uint16{"": 0}}
	reader := s.NewReader()
	for _, value := range reader.prefixed(keyIn(tableNames)) {
		table.add(string(value.rest))
	}
	n := new(names)
	n.table.Store(table)
	return n, errors.Join(reader.Err(), reader.Close())
}

func (t *nameTable) add(name string) uint16 {
	t.numbers[name] = uint16(len(t.byNumber))
	t.byNumber = append(t.byNumber, name)
	return t.numbers[name]
}

func (n *names) of(number uint16) string {
	if table := n.table.Load(); int(number) < len(table.byNumber) {
		return table.byNumber[number]
	}
	return ""
}

// number returns 0, under which nothing is stored, for a name that was never registered.
func (n *names) number(name string) uint16 { return n.table.Load().numbers[name] }

// Register makes a type storable and returns the one copy of its name, unless the graph has MaxNames already.
func (b *Batch) Register(name string) (string, bool) {
	table := b.names.table.Load()
	if number, known := table.numbers[name]; known {
		return table.byNumber[number], true
	}
	if len(table.byNumber) > MaxNames {
		return "", false
	}
	table = &nameTable{slices.Clone(table.byNumber), maps.Clone(table.numbers)}
	b.set(b.key(tableNames).fixed16(table.add(name)), buffer(name))
	b.names.table.Store(table)
	return name, true
}

func (n *names) append(b buffer, name string) buffer { return b.uint(uint64(n.number(name))) }
