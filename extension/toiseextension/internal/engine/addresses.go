package engine

import (
	"slices"

	"github.com/toise/toise/extension/toiseextension/internal/model"
	"github.com/toise/toise/extension/toiseextension/observe"
)

// environmentKey is the qualifier across which an address is never assumed to mean the same.
const environmentKey = "deployment.environment.name"

// addresses has, for each address, the holds that dial it and those that say who answers.
type addresses struct {
	dials   map[string][]*hold
	answers map[string][]answer
	// fronts counts the answers that are Fronted.
	fronts int
}

type answer struct {
	*hold
	basis observe.Basis
}

func newAddresses() addresses {
	return addresses{dials: map[string][]*hold{}, answers: map[string][]answer{}}
}

func (a *addresses) add(h *hold, claim *observe.Claim) {
	for _, name := range claim.Dials {
		a.dials[name] = append(a.dials[name], h)
	}
	for _, address := range claim.Answers {
		a.answers[address.Name] = append(a.answers[address.Name], answer{h, address.Basis})
		if address.Basis == observe.Fronted {
			a.fronts++
		}
	}
}

func (a *addresses) remove(h *hold, claim *observe.Claim) {
	for _, name := range claim.Dials {
		unlist(a.dials, name, h)
	}
	for _, address := range claim.Answers {
		if unlist(a.answers, address.Name, answer{h, address.Basis}); address.Basis == observe.Fronted {
			a.fronts--
		}
	}
}

// diallers returns the holds that dial an address at which h answers, or did.
func (e *Engine) diallers(h *hold) (diallers []*hold) {
	if h.answers && !h.dials {
		for _, address := range e.span(h).Answers {
			diallers = append(diallers, e.addresses.dials[address.Name]...)
		}
	}
	return diallers
}

func (e *Engine) addressesChanged(h *hold) {
	for _, dialler := range e.diallers(h) {
		e.replace(dialler)
	}
}

// answersChanged is for an entity that has come into the graph or left it.
func (e *Engine) answersChanged(t *thing) {
	for h := range t.members() {
		e.addressesChanged(h)
	}
}

// answerer returns the one entity that is known to have been behind some addresses at a time, or zero.
func (e *Engine) answerer(dials []string, caller *thing, at observe.Time) model.Serial {
	for _, name := range dials {
		if holder := holderAt(e.closestAnswers(name, observe.Assigned, caller, at), at); holder != 0 {
			return holder
		}
		if paired := e.closestAnswers(name, observe.Paired, caller, at); len(paired) > 0 {
			return soleRoot(paired) // several make it a proxy, which stays in the graph as a hop
		}
		if service := e.behind(holderAt(e.closestAnswers(name, observe.Fronted, caller, at), at)); service != 0 {
			return service
		}
		if named := soleRoot(e.closestAnswers(name, observe.Named, caller, at)); named != 0 {
			return named
		}
	}
	return 0
}

// soleRoot returns the entity of some holds, if they have just one.
func soleRoot(holds []*hold) model.Serial {
	if len(holds) == 0 || slices.ContainsFunc(holds, func(h *hold) bool { return h.Root != holds[0].Root }) {
		return 0
	}
	return holds[0].Root
}

// closestAnswers returns the holds that answer at an address on a basis, and differ least from the caller in their qualifiers.
// Nothing that dials has a say, or two dials could undo each other for ever.
func (e *Engine) closestAnswers(name string, basis observe.Basis, caller *thing, at observe.Time) (closest []*hold) {
	least := 0
	for _, a := range e.addresses.answers[name] {
		if a.basis != basis || a.dials {
			continue
		}
		root, differences := e.things.bySerial[a.Root], 0
		if root.anchors == 0 && at > root.vacated {
			continue // a call to what is not in the graph stays a call to its address
		}
		if caller != nil && (basis != observe.Paired || !a.calledBy(caller)) {
			if basis < observe.Assigned && differ(root, caller, environmentKey) {
				continue
			}
			differences = e.differences(root, caller)
		}
		if len(closest) == 0 || differences < least {
			closest, least = append(closest[:0], a.hold), differences
		} else if differences == least {
			closest = append(closest, a.hold)
		}
	}
	return closest
}

func (h *hold) calledBy(caller *thing) bool {
	return slices.ContainsFunc(h.ties, func(t tie) bool { return t.Serial == caller.serial && t.Inbound })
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
