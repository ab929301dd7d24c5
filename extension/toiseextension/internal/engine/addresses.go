package engine

import (
	"slices"

	"github.com/toise/toise/extension/toiseextension/internal/model"
	"github.com/toise/toise/extension/toiseextension/internal/store"
	"github.com/toise/toise/extension/toiseextension/observe"
)

// environmentKey is the qualifier across which an address is never assumed to mean the same.
const environmentKey = "deployment.environment.name"

// addresses has, for each address, the holds that dial it and those that say who answers.
type addresses struct {
	dials, answers map[string][]*hold
}

func newAddresses() addresses { return addresses{map[string][]*hold{}, map[string][]*hold{}} }

func (a addresses) add(h *hold) {
	for _, name := range h.Dials {
		a.dials[name] = append(a.dials[name], h)
	}
	for _, address := range h.Answers {
		a.answers[address.Name] = append(a.answers[address.Name], h)
	}
}

func (a addresses) remove(h *hold) {
	for _, name := range h.Dials {
		unlist(a.dials, name, h)
	}
	for _, address := range h.Answers {
		unlist(a.answers, address.Name, h)
	}
}

// addressesChanged queues the holds that dial an address at which h answers, or did.
func (e *Engine) addressesChanged(h *hold) {
	for _, address := range h.Answers {
		for _, dialler := range e.addresses.dials[address.Name] {
			e.replace(dialler)
		}
	}
}

// answerer returns the one entity that is known to be behind what a hold dials, or zero.
func (e *Engine) answerer(h *hold, caller *thing) model.Serial {
	for _, name := range h.Dials {
		if holder := holderAt(e.closestAnswers(name, observe.Assigned, caller), h.Last); holder != 0 {
			return holder
		}
		for _, basis := range []observe.Basis{observe.Paired, observe.Named} {
			answers := e.closestAnswers(name, basis, caller)
			switch several := slices.ContainsFunc(answers, func(a *hold) bool { return a.Root != answers[0].Root }); {
			case several && basis == observe.Paired:
				return 0 // a proxy, which stays in the graph as a hop
			case len(answers) > 0 && !several:
				return answers[0].Root
			}
		}
	}
	return 0
}

// closestAnswers returns the holds that answer at an address on a basis, and differ least from the caller in their qualifiers.
func (e *Engine) closestAnswers(name string, basis observe.Basis, caller *thing) (closest []*hold) {
	least := 0
	for _, a := range e.addresses.answers[name] {
		root := e.things.bySerial[a.Root]
		if root == nil || a.Folded || !slices.Contains(a.Answers, observe.Address{Name: name, Basis: basis}) {
			continue
		}
		differences := 0
		if caller != nil && (basis != observe.Paired || !slices.Contains(a.Peers, store.Peer{Serial: caller.serial, Inbound: true})) {
			if basis != observe.Assigned && differ(root, caller, environmentKey) {
				continue
			}
			differences = e.differences(root, caller)
		}
		if len(closest) == 0 || differences < least {
			closest, least = append(closest[:0], a), differences
		} else if differences == least {
			closest = append(closest, a)
		}
	}
	return closest
}

func (e *Engine) differences(a, b *thing) (n int) {
	if ids := e.vocabulary.Entity(a.key.Type).Identity; int(a.strength) < len(ids) {
		for _, key := range ids[a.strength].Qualifiers {
			if differ(a, b, key) {
				n++
			}
		}
	}
	return n
}

func differ(a, b *thing, key string) bool {
	x, y := a.key.Attrs.Text(key), b.key.Attrs.Text(key)
	return x != y && x != "" && y != ""
}

// holderAt returns the entity that had been assigned an address at a time, or zero if none had or several shared it.
func holderAt(holders []*hold, at observe.Time) model.Serial {
	var current *hold
	for _, h := range holders {
		if h.First <= at && (current == nil || h.First > current.First) {
			current = h
		}
	}
	if current == nil { // a call can be seen a little before its callee is
		for _, h := range holders {
			if h.First <= at.Add(handover) && (current == nil || h.First < current.First) {
				current = h
			}
		}
	}
	if current == nil || slices.ContainsFunc(holders, func(h *hold) bool {
		return h.Root != current.Root && h.First <= current.Last && current.First <= h.Last
	}) {
		return 0
	}
	return current.Root
}
