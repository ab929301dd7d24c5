package facts

import (
	"strings"
)

// ShortIDLength is how much of a container's id Docker uses for its host name.
const ShortIDLength = 12

// Respell gives every attribute its current name and value.
func (d *Dialect) Respell(f Facts) {
	for name, others := range d.Spellings {
		if IsDerived(name) {
			continue
		}
		for _, other := range others {
			if value, ok := f[other]; ok {
				if !f.Has(name) {
					f[name] = value
				}
				delete(f, other)
			}
		}
	}
	for name, synonyms := range d.Synonyms {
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
	f.respellContainer()
	f.respellOwner()
}

// Gather fills the derived facts that are just the first of several attributes. Those attributes mean other things
// elsewhere, so they stay as they are.
func (d *Dialect) Gather(f Facts) {
	for name, others := range d.Spellings {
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
	f.Set("container.name", strings.TrimPrefix(f.Text("container.name"), "/"))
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
