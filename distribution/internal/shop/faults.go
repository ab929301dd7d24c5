package shop

import (
	"slices"
	"time"
)

const (
	// nodeGracePeriod is how long Kubernetes takes to see that a node is gone, and evictionDelay to move its pods.
	nodeGracePeriod = 40 * time.Second
	evictionDelay   = 5 * time.Minute
	restartBackoff  = 45 * time.Second
)

// Culprit names an entity by its type and the start of its label, up to the parenthesis.
type Culprit struct{ Type, Name string }

// Fault is something that has gone wrong.
type Fault struct {
	// Cause lists the entities by which an engineer might name it.
	Cause []Culprit
	// Repair puts it right.
	Repair func()
}

// trouble marks a service as the cause of a fault, until that is repaired.
func (s *service) trouble(repair func(), more ...Culprit) Fault {
	s.troubled = true
	return Fault{
		Cause: append([]Culprit{{"service", s.Name}, {"k8s.deployment", s.Name}}, more...),
		Repair: func() {
			s.troubled = false
			repair()
		},
	}
}

// BadRollout deploys a release that is healthy to Kubernetes, and fails its requests.
func (s *Shop) BadRollout(name string) Fault {
	svc := s.byName[name]
	s.rollOut(svc).faulty = true
	return svc.trouble(func() { s.rollOut(svc) })
}

// CrashLoop has the container of one of a service's pods crash again and again.
func (s *Shop) CrashLoop(name string) Fault {
	svc := s.byName[name]
	p := pick(s.rng, svc.readyPods())
	p.crashing = true
	var crash func()
	crash = func() {
		if !slices.Contains(svc.pods, p) {
			return
		}
		s.announce(deleted(p.containerEvent()))
		p.containerID = s.hex(64) // each attempt is a new container
		p.restarts++
		s.announce(p.containerEvent())
		s.After(time.Duration(min(p.restarts, 6))*restartBackoff, crash)
	}
	crash()
	return svc.trouble(func() { s.replacePod(p) }, Culprit{"k8s.pod", p.name}, Culprit{"container", name})
}

// ScaleToZero takes all of a service's pods away.
func (s *Shop) ScaleToZero(name string) Fault {
	svc := s.byName[name]
	replicas := svc.Replicas
	s.scale(svc, 0)
	return svc.trouble(func() { s.scale(svc, replicas) }, Culprit{"k8s.service", name})
}

// NewDependency turns on a feature that makes a service call a third party, which cannot take the load.
func (s *Shop) NewDependency(name, api string) Fault {
	svc := s.byName[name]
	before := svc.APIs
	svc.APIs = append(slices.Clip(before), api)
	return svc.trouble(func() { svc.APIs = before }, s.FailAPI(api).Cause...)
}

// FailAPI has a third party fail its calls. Nothing else changes.
func (s *Shop) FailAPI(api string) Fault {
	s.failingAPIs[api] = true
	return Fault{[]Culprit{{"network.endpoint", api + ":443"}}, func() { delete(s.failingAPIs, api) }}
}

// Failover promotes a database's standby, while its clients go on writing to the old primary.
func (s *Shop) Failover(name string) Fault {
	db := s.database(name)
	return s.breakDatabase(db, &db.failedOver, Culprit{"db", db.label(0)}, Culprit{"db", db.label(1)})
}

// CutLink takes down the link between a database's machine and its switch.
func (s *Shop) CutLink(name string) Fault {
	db := s.database(name)
	return s.breakDatabase(db, &db.linkDown, Culprit{"network.interface", "eth0"}, Culprit{"network.interface", db.ports[0]})
}

func (s *Shop) breakDatabase(db *database, broken *bool, cause ...Culprit) Fault {
	set := func(to bool) {
		*broken = to
		s.announceDatabase(db)
	}
	set(true)
	return Fault{cause, func() { set(false) }}
}

// KillNode stops a node dead.
func (s *Shop) KillNode(name string) Fault {
	return s.killNodes(func(n *node) bool { return n.name == name }, Culprit{"k8s.node", name}, Culprit{"host", name})
}

// KillZone stops every node of a zone.
func (s *Shop) KillZone(zone string) Fault {
	return s.killNodes(func(n *node) bool { return n.zone == zone }, Culprit{"cloud.zone", zone})
}

func (s *Shop) killNodes(chosen func(*node) bool, cause ...Culprit) Fault {
	set := func(down bool) {
		for _, n := range s.nodes {
			if chosen(n) {
				n.down = down
				s.After(nodeGracePeriod, func() { s.announce(n.event()) })
			}
		}
	}
	set(true)
	s.After(nodeGracePeriod+evictionDelay, func() {
		for _, p := range slices.Collect(s.pods()) {
			if p.node.down {
				s.replacePod(p)
			}
		}
	})
	return Fault{cause, func() { set(false) }}
}
