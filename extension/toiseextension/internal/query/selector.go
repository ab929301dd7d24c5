package query

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/toise/toise/extension/toiseextension/observe"
)

// Spellings maps attributes to the labels that a user's backends have for them, where those are not the usual ones.
type Spellings map[string]string

var (
	notInLabel     = regexp.MustCompile(`[^a-zA-Z0-9_]`)
	plainAttribute = regexp.MustCompile(`^[a-zA-Z_][a-zA-Z0-9_.]*$`)
	wholeNumber    = regexp.MustCompile(`^(0|[1-9][0-9]{0,17})$`)
)

// lokiIndexed lists the resource attributes that Loki makes stream labels by default. It keeps the rest as metadata,
// which a stream selector does not see.
var lokiIndexed = []string{
	"cloud.availability_zone", "cloud.region", "container.name", "deployment.environment.name",
	"k8s.cluster.name", "k8s.container.name", "k8s.cronjob.name", "k8s.daemonset.name", "k8s.deployment.name",
	"k8s.job.name", "k8s.namespace.name", "k8s.pod.name", "k8s.replicaset.name", "k8s.statefulset.name",
	"service.instance.id", "service.name", "service.namespace",
}

// alsoSpelled has the other attribute from which a service's qualifier may have been read.
var alsoSpelled = map[string]string{
	"service.namespace":           "k8s.namespace.name",
	"deployment.environment.name": "deployment.environment",
}

// Label returns the name of an attribute in Prometheus and Loki.
func (s Spellings) Label(key string) string {
	if label, ok := s[key]; ok {
		return label
	}
	return PrometheusLabel(key)
}

// PrometheusLabel spells an attribute as OTLP ingestion into Prometheus does.
func PrometheusLabel(key string) string {
	label := notInLabel.ReplaceAllString(key, "_")
	if label != "" && '0' <= label[0] && label[0] <= '9' {
		return "key_" + label
	}
	return label
}

// Selectors are queries for one entity's telemetry. All three languages read strings as Go does.
type Selectors struct {
	PromQL, LogQL, TraceQL string
}

// Selectors writes queries from the keys that select. There are none without such keys.
func (s Spellings) Selectors(keys []JoinKey) Selectors {
	// Beside a key that always holds, one with a note is a qualifier that the telemetry may lack or spell otherwise.
	anchored := slices.ContainsFunc(keys, func(key JoinKey) bool { return key.Selects && key.Owner == nil && key.Note == "" })
	var matchers, streams, filters, conditions []string
	for _, key := range keys {
		if !key.Selects {
			continue
		}
		optional := anchored && key.Note != ""
		matcher := s.Label(key.Key) + "=" + strconv.Quote(key.Value.Text)
		if optional {
			matcher = s.Label(key.Key) + "=~" + strconv.Quote(regexp.QuoteMeta(key.Value.Text)+"|")
		}
		matchers = append(matchers, matcher)
		if _, spelled := s[key.Key]; !optional && (spelled || slices.Contains(lokiIndexed, key.Key)) {
			streams = append(streams, matcher)
		} else {
			filters = append(filters, " | "+matcher)
		}
		// A namesake whose telemetry spells the qualifier the other way would pass an optional matcher.
		if other, ok := alsoSpelled[key.Key]; ok && optional {
			for _, rival := range key.Rivals {
				matcher = s.Label(other) + "!=" + strconv.Quote(rival)
				matchers, filters = append(matchers, matcher), append(filters, " | "+matcher)
			}
		}
		// A TraceQL comparison never holds for an absent attribute, so a qualifier is risked only to keep out a namesake.
		if !optional || len(key.Rivals) > 0 {
			conditions = append(conditions, traceCondition(key))
		}
	}
	if len(matchers) == 0 {
		return Selectors{}
	}
	if len(streams) == 0 {
		streams = []string{s.Label("service.name") + `=~".+"`}
	}
	return Selectors{
		PromQL:  "{" + strings.Join(matchers, ", ") + "}",
		LogQL:   "{" + strings.Join(streams, ", ") + "}" + strings.Join(filters, ""),
		TraceQL: "{ " + strings.Join(conditions, " && ") + " }",
	}
}

func traceCondition(key JoinKey) string {
	attribute := key.Key
	if other, ok := alsoSpelled[attribute]; ok && key.Note != "" {
		value := strconv.Quote(key.Value.Text)
		return "(resource." + attribute + " = " + value + " || resource." + other + " = " + value + ")"
	}
	if !plainAttribute.MatchString(attribute) {
		attribute = strconv.Quote(attribute)
	}
	if attribute = "." + attribute; key.Note == "" {
		attribute = "resource" + attribute
	}

	var values []string
	switch key.Value.Kind {
	case observe.KindBool, observe.KindInt, observe.KindDouble:
		values = []string{key.Value.Text}
	default:
		values = []string{strconv.Quote(key.Value.Text)}
		if wholeNumber.MatchString(key.Value.Text) { // an identity keeps a port or a pid as text
			values = append(values, key.Value.Text)
		}
	}
	condition := attribute + " = " + strings.Join(values, " || "+attribute+" = ")
	if len(values) > 1 {
		return "(" + condition + ")"
	}
	return condition
}
