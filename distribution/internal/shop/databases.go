package shop

import (
	"strconv"

	"github.com/toise/toise/distribution/internal/otlp"
)

// inventoryAgent reports what no standard receiver does: the roles of database servers, and their cabling.
var inventoryAgent = otlp.Producer{
	Resource: otlp.Attrs{"service.name", "inventory-agent", "service.instance.id", "inventory-0"},
	Scope:    "toise-probe/inventory",
	Interval: resyncInterval,
}

var defaultPorts = map[string]int{"postgresql": 5432, "redis": 6379}

// database is a pair of servers. Clients dial the first, whichever is the primary.
type database struct {
	Database
	machines   [2]machine
	ports      [2]string
	failedOver bool
	linkDown   bool
}

func (d *database) failing() bool { return d.failedOver || d.linkDown }

func (d *database) address(server int) string {
	return d.Name + [...]string{"", "-standby"}[server] + ".internal"
}

// label returns the name that the graph gives a server.
func (d *database) label(server int) string {
	return d.System + "@" + d.address(server) + ":" + strconv.Itoa(defaultPorts[d.System])
}

func (s *Shop) database(name string) *database {
	for _, db := range s.databases {
		if db.Name == name {
			return db
		}
	}
	return nil
}

func (s *Shop) addDatabase(design Database) {
	if s.database(design.Name) != nil {
		return
	}
	db := &database{Database: design}
	for server := range db.machines {
		db.machines[server] = s.newMachine(design.Name + "-vm" + strconv.Itoa(server+1))
		db.ports[server] = "swp" + strconv.Itoa(2*len(s.databases)+server+1)
	}
	s.databases = append(s.databases, db)
}

func (s *Shop) announceDatabase(db *database) {
	rackSwitch := otlp.EntityEvent{Ref: otlp.Ref{Type: "network.device", ID: otlp.Attrs{"network.device.id", "data-switch"}}}
	var events []otlp.EntityEvent
	for server, machine := range db.machines {
		role, link := "primary", "up"
		if (server == 0) == db.failedOver {
			role = "replica"
		}
		if server == 0 && db.linkDown {
			link = "down"
		}
		host := otlp.Ref{Type: "host", ID: otlp.Attrs{"host.id", machine.hostID}}
		eth0 := otlp.Ref{Type: "network.interface", ID: host.ID.With("network.interface.name", "eth0")}
		port := db.switchPort(rackSwitch.Ref, server)
		events = append(events,
			otlp.EntityEvent{Ref: port, Description: otlp.Attrs{"oper_state", link}},
			otlp.EntityEvent{
				Ref: eth0, Description: otlp.Attrs{"host.name", machine.name, "oper_state", link},
				Relationships: []otlp.Relationship{{Type: "connected_to", To: port}},
			},
			otlp.EntityEvent{
				Ref: host, Description: otlp.Attrs{"host.name", machine.name, "os.type", "linux"},
				Relationships: []otlp.Relationship{{Type: "has_interface", To: eth0}},
			},
			otlp.EntityEvent{
				Ref: otlp.Ref{Type: "db", ID: otlp.Attrs{
					"db.system.name", db.System, "server.address", db.address(server), "server.port", strconv.Itoa(defaultPorts[db.System]),
				}},
				Description:   otlp.Attrs{"replication.role", role, "read_only", strconv.FormatBool(role == "replica")},
				Relationships: []otlp.Relationship{{Type: "runs_on", To: host}},
			})
	}
	for _, other := range s.databases {
		for server := range other.machines {
			rackSwitch.Relationships = append(rackSwitch.Relationships, otlp.Relationship{Type: "has_interface", To: other.switchPort(rackSwitch.Ref, server)})
		}
	}
	s.events.Add(inventoryAgent.Report(s.now, append(events, rackSwitch)...))
}

func (d *database) switchPort(device otlp.Ref, server int) otlp.Ref {
	return otlp.Ref{Type: "network.interface", ID: device.ID.With("network.interface.name", d.ports[server])}
}
