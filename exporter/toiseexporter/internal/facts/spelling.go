package facts

import (
	"cmp"
	"strings"
)

// ShortIDLength is how much of a container's id Docker uses for its host name.
const ShortIDLength = 12

// Respell gives every attribute its current name and value.
func (r *Reader) Respell(f Facts) {
	old := make([]string, 0, 8)
	for key := range f {
		if r.CurrentName(key) != key {
			old = append(old, key)
		}
	}
	for _, key := range old {
		name := r.CurrentName(key)
		for _, other := range r.Spellings[name] {
			if !f.Has(name) && f.Has(other) {
				f[name] = f[other]
			}
		}
		if !f.Has(name) {
			f[name] = f[key]
		}
		delete(f, key)
	}
	for name, synonyms := range r.Synonyms {
		if current, ok := synonyms[strings.ToLower(f.Text(name))]; ok {
			f.Set(name, current)
		}
	}
	if f.Has("host.name") {
		f.Set("host.name", canonicalHost(f.Text("host.name")))
	}
	if f.Has("k8s.pod.ip") {
		f.Set("k8s.pod.ip", canonicalHost(f.Text("k8s.pod.ip")))
	}
	if f.Has("container.id") {
		f.respellContainer()
	}
	if name, rooted := strings.CutPrefix(f.Text("container.name"), "/"); rooted {
		f.Set("container.name", name)
	}
	f.respellOwner()
}

// RespellServer gives a stated server.address the spelling that it has when a client dials it.
func (f Facts) RespellServer() {
	if server := parseAddress(f.Text("server.address")); server.host != "" && !server.isLocal() {
		f.Set("server.address", server.host)
		f.Set("server.port", cmp.Or(server.port, f.Text("server.port")))
	}
}

// Gather fills the derived facts that are just the first of several attributes. Those attributes mean other things
// elsewhere, so they stay as they are.
func (r *Reader) Gather(f Facts) {
	for name, others := range r.Spellings {
		if IsDerived(name) && !f.Has(name) {
			f.Set(name, f.First(others...))
		}
	}
}

func (f Facts) respellContainer() {
	id := f.Text("container.id")
	if _, bare, prefixed := strings.Cut(id, "://"); prefixed {
		id = bare
	}
	if len(id) >= ShortIDLength && isHex(id) {
		f.Set("container.short_id", id[:ShortIDLength])
		if len(id) == ShortIDLength {
			id = ""
		}
	}
	f.Set("container.id", id)
}

// respellOwner turns a kind and a name into the attribute that says the same, such as k8s.daemonset.name.
func (f Facts) respellOwner() {
	switch kind := strings.ToLower(f.Text("k8s.workload.kind")); kind {
	case "deployment", "replicaset", "statefulset", "daemonset", "job", "cronjob":
		if key := "k8s." + kind + ".name"; !f.Has(key) {
			f.Set(key, f.Text("k8s.workload.name"))
		}
	}
}

func isHex(text string) bool { return strings.Trim(text, "0123456789abcdef") == "" }
