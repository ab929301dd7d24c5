package engine

import (
	"slices"

	"github.com/tidwall/btree"
	"github.com/zeebo/xxh3"

	"github.com/toise/toise/extension/toiseextension/internal/model"
	"github.com/toise/toise/extension/toiseextension/observe"
)

// shelf is the hash of one identifier's values. Only things that share a shelf can be the same entity.
type shelf uint64

// shelved is one thing on one shelf.
type shelved struct {
	shelf  shelf
	serial model.Serial
}

func newShelves() *btree.BTreeG[shelved] {
	less := func(a, b shelved) bool { return a.shelf < b.shelf || a.shelf == b.shelf && a.serial < b.serial }
	return btree.NewBTreeGOptions(less, btree.Options{NoLocks: true})
}

// shelvesOf returns where a thing belongs by some identifiers, going by the keys that were vouched for when it was last filed.
func shelvesOf(t *thing, entityType *observe.EntityType, ids ...observe.Identifier) (shelves []shelf) {
	keys := t.vouched
	if len(keys) == 0 {
		keys = []observe.Attrs{t.key.Attrs}
	}
	for _, key := range keys {
		for _, id := range ids {
			if !id.CompleteIn(key) {
				continue
			}
			values := key.Keep(func(k string) bool { return slices.Contains(id.Keys, k) || !entityType.Identifies(k) })
			if s := shelf(xxh3.HashStringSeed(string(values), xxh3.HashString(t.key.Type))); !slices.Contains(shelves, s) {
				shelves = append(shelves, s)
			}
		}
	}
	return shelves
}

// beside returns the other things on some shelves.
func (ts *things) beside(t *thing, shelves []shelf) (others []*thing) {
	for _, s := range shelves {
		ts.shelves.Ascend(shelved{shelf: s}, func(next shelved) bool {
			if next.shelf == s && next.serial != t.serial {
				others = append(others, ts.bySerial[next.serial])
			}
			return next.shelf == s
		})
	}
	return others
}

// reshelve moves a thing from some shelves to others.
func (ts *things) reshelve(t *thing, from, to []shelf) {
	for _, s := range from {
		if !slices.Contains(to, s) {
			ts.shelves.Delete(shelved{s, t.serial})
		}
	}
	for _, s := range to {
		if !slices.Contains(from, s) {
			ts.shelves.Set(shelved{s, t.serial})
		}
	}
}
