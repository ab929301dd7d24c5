package facts

import (
	"cmp"
	"slices"
	"strings"
)

// derivations lists, by the prefix of their names, the facts that Interpret works out and what it reads to do so.
var derivations = map[string][]string{
	"$peer.":    {"$address", "$port", "$url", "$ip", "$logical_peer", "db.system.name"},
	"$own.":     {"$listen_address", "$listen_port", "$url"},
	"$rpc.":     {"$rpc_method"},
	"$message.": {"messaging.system", "messaging.operation.type", "$destination", "$routing_key", "$metric"},
}

// Inputs returns what Interpret reads to work out key. It is empty for any other key.
func Inputs(key string) []string {
	prefix, _, _ := strings.Cut(key, ".")
	return derivations[prefix+"."]
}

// Interpret works out whom a span or datapoint is about: the peer that it dials, the address that it serves,
// its RPC interface and its queue.
func (f Facts) Interpret() {
	f.namePeer()
	f.nameListener()
	f.nameInterface()
	f.nameDestination()
}

var databasePorts = map[string]string{
	"cassandra": "9042", "cockroachdb": "26257", "couchdb": "5984", "elasticsearch": "9200", "ibm.db2": "50000",
	"influxdb": "8086", "mariadb": "3306", "memcached": "11211", "microsoft.sql_server": "1433", "mongodb": "27017",
	"mysql": "3306", "neo4j": "7687", "opensearch": "9200", "oracle.db": "1521", "postgresql": "5432", "redis": "6379",
	"valkey": "6379",
}

func (f Facts) namePeer() {
	peer := f.dialled()
	if peer.host != "" && peer.port == "" {
		peer.port = databasePorts[f.Text("db.system.name")]
	}
	f.Set("$peer.port", peer.port)
	if logical := f.Text("$logical_peer"); !strings.Contains(logical, "|") {
		f.Set("$peer.name", logical)
	}
	if peer.host == "" || peer.isLocal() {
		f.nameLocalPeer(peer)
		return
	}

	namespace := f.Text("$place.namespace")
	service, serviceNamespace := peer.kubernetesService(namespace)
	f.Set("$peer.address", peer.host)
	f.Set("$peer.host", peer.qualified(namespace).host)
	f.Set("$peer.socket", peer.qualified(namespace).socket())
	f.Set("$peer.service", service)
	f.Set("$peer.namespace", serviceNamespace)
	f.Set("$peer.cluster", cmp.Or(f.Text("k8s.cluster.name"), "*"))
	// In a pod, pg.data is first looked up as a Service, but so is example.com. Only another source can tell.
	if namespace != "" && strings.Count(peer.host, ".") == 1 {
		f.Set("$peer.dotted", peer.host)
		f.Set("$peer.if_service", address{peer.host + ".svc", peer.port}.socket())
	}
	switch labels := strings.Split(peer.host, "."); {
	case peer.isIP():
		f.Set("$peer.ip", peer.host)
	case service == "" && len(labels) <= 2: // a service's name, perhaps with its namespace
		f.Set("$peer.name", cmp.Or(f.Text("$peer.name"), peer.host))
	case len(labels) >= 4 && labels[3] == "svc": // one pod behind a headless Service
		f.Set("$peer.pod", labels[0])
		f.Set("$peer.namespace", labels[2])
	}
}

// nameLocalPeer ties a peer with a loopback address, or none, to where its caller runs.
func (f Facts) nameLocalPeer(peer address) {
	if peer.host != "" || f.Has("db.system.name") {
		f.Set("$peer.local_to", f.Text("$place"))
	}
	if peer.host == "" || !f.Has("$place") {
		return
	}
	peer.host = cmp.Or(f.Text("$place.host"), "localhost")
	f.Set("$peer.address", peer.host)
	f.Set("$peer.pod", f.Text("$place.pod"))
	f.Set("$peer.namespace", f.Text("$place.namespace"))
	peer.host = f.Text("$place")
	f.Set("$peer.host", peer.host)
	f.Set("$peer.socket", peer.socket())
}

// dialled picks among all that may name the peer: a host name before an IP address, and a nickname last.
func (f Facts) dialled() address {
	stated, url, nickname := parseAddress(f.Text("$address")), parseURL(f.Text("$url")), f.Text("$logical_peer")
	candidates := []address{stated, url, parseEnvoyCluster(nickname), parseAddress(f.Text("$ip"))}
	best := slices.IndexFunc(candidates, func(a address) bool { return a.host != "" && !a.isIP() })
	if best < 0 {
		best = slices.IndexFunc(candidates, func(a address) bool { return a.host != "" })
	}
	peer := parseAddress(nickname)
	if best >= 0 {
		peer = candidates[best]
	}
	if peer.host != "" {
		peer.port = cmp.Or(peer.port, canonicalPort(f.Text("$port")), url.port)
	}
	return peer
}

// parseEnvoyCluster reads a name such as outbound|8080||cart.shop.svc.cluster.local.
func parseEnvoyCluster(name string) address {
	fields := strings.Split(strings.TrimSuffix(name, ";"), "|")
	if len(fields) != 4 || fields[0] != "outbound" {
		return address{}
	}
	return parseAddress(fields[3] + ":" + fields[1])
}

func (f Facts) nameListener() {
	own := cmp.Or(parseAddress(f.Text("$listen_address")), parseURL(f.Text("$url")))
	if own.host == "" || own.isLocal() {
		return
	}
	own.port = cmp.Or(own.port, canonicalPort(f.Text("$listen_port")))
	f.Set("$own.socket", own.qualified(f.Text("$place.namespace")).socket())
}

// commonInterfaces are served by everybody, so they tell nothing about who is called.
var commonInterfaces = Patterns{"grpc.*", "envoy.service.*", "opentelemetry.proto.*", "google.longrunning.*"}

// nameInterface reads "shop.Cart" from itself or from "/shop.Cart/Get". A name with no package could be anybody's.
func (f Facts) nameInterface() {
	name, _, _ := strings.Cut(strings.TrimPrefix(f.Text("$rpc_method"), "/"), "/")
	if strings.Contains(name, ".") && !commonInterfaces.Match(name) {
		f.Set("$rpc.interface", name)
	}
}

var (
	defaultExchanges = Patterns{"", "<default>", "amq.default"}
	sendingMetrics   = Patterns{"*.publish.*", "*.sent.*"}
	receivingMetrics = Patterns{"*.process.*", "*.receive.*", "*.consumed.*"}
)

func (f Facts) nameDestination() {
	system, destination := f.Text("messaging.system"), f.Text("$destination")
	if system == "" {
		return
	}
	if system == "rabbitmq" && defaultExchanges.Match(destination) {
		destination = f.Text("$routing_key")
	}
	f.Set("$message.destination", destination)
	// A Kafka client may name whichever broker leads a partition, which does not tell one cluster from another.
	if system != "kafka" || !strings.ContainsAny(f.Text("$peer.address"), "0123456789") && !f.Has("$peer.local_to") {
		f.Set("$message.broker", f.Text("$peer.host"))
	}
	switch operation, kind, metric := f.Text("messaging.operation.type"), f.Text("$kind"), f.Text("$metric"); {
	case operation == "send" || kind == "producer" || sendingMetrics.Match(metric):
		f.Set("$message.direction", "send")
	case operation == "receive" || operation == "process" || kind == "consumer" || receivingMetrics.Match(metric):
		f.Set("$message.direction", "receive")
	}
}
