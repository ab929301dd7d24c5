package e2e

import (
	"encoding/json"
	"maps"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/jsonschema-go/jsonschema"
	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/toise/toise/distribution/internal/harness"
)

// question is a call about the application, and text that its answer must have.
type question struct {
	arguments args
	expect    []string
}

// readQuestions has a question for each tool that only reads. Windows are fixed, so that asking again means the same.
func readQuestions(from, to time.Time) map[string]question {
	window := args{"from": from, "to": to}
	return map[string]question{
		"describe_schema": {args{}, []string{`{"type":"service","count":3}`, `{"type":"host","count":2}`, `{"type":"calls","count":1}`}},
		"describe_type":   {args{"type": "host"}, []string{`"count":2`, `"key":"host.id"`, `"relation_type":"runs_on"`}},
		"find_entities":   {args{"match": args{"status": "up"}}, []string{`"label":"core-switch"`, `"total":1`}},
		"get_entity":      {args{"entity_id": "orders"}, []string{`"service.versions":["1.0.0"]`, `"owner":"team-orders"`}},
		"get_neighbors":   {args{"entity_id": "app-1"}, []string{"eth0 (app-1)", "orders/orders-on-app-1", "mailer/mailer-on-app-1"}},
		"find_path":       {args{"from_id": "storefront", "to_id": "pg-main"}, []string{`"hops":2`, `"via_relation":"depends_on"`}},
		"impact_of":       {args{"entity_id": "app-1"}, []string{`"label":"storefront"`, `"effect":"down"`, `"effect":"at_risk"`}},
		"entity_history":  {args{"entity_id": "orders"}, []string{"entity.created", "relation.added"}},
		"recent_changes":  {window, []string{"entity.created", "postgresql@pg-main:5432"}},
		"graph_diff":      {window, []string{"entities_created", `"label":"mailer"`}},
		"telemetry_keys":  {args{"entity_id": "orders"}, []string{`"metric_label":"service_name"`, `"value":"orders"`}},
	}
}

func annotateOrders(c client) harness.Detail {
	return call[harness.Detail](c, "annotate_entity", args{"entity_id": "orders", "annotations": args{"owner": "team-orders"}})
}

func TestEveryToolAnswersFromSDKTelemetry(t *testing.T) {
	t.Parallel()
	server, before := startServer(t), time.Now()
	runApplication(t, server)
	c := connect(t, server)
	assert.Equal(t, map[string]string{"owner": "team-orders"}, annotateOrders(c).Annotations.Values)

	questions := readQuestions(before, time.Now())
	offered := []string{}
	for tool, err := range c.Tools(t.Context(), nil) {
		require.NoError(t, err)
		offered = append(offered, tool.Name)
		if q, ok := questions[tool.Name]; ok {
			answer := c.answer(tool.Name, q.arguments)
			for _, text := range q.expect {
				assert.Contains(t, answer, text, tool.Name)
			}
			assert.NoError(t, conforms(t, answer, tool), tool.Name)
		}
	}
	assert.ElementsMatch(t, append(slices.Collect(maps.Keys(questions)), "annotate_entity"), offered)

	assert.Equal(t, map[string]string{"orders": "down", "mailer": "down", "storefront": "at_risk"}, c.effects("app-1"))
	assert.Empty(t, c.names("network.endpoint"), "the address that storefront dialled is that of orders")
	assert.Zero(t, call[harness.Schema](c, "describe_schema", args{"as_of": before}).TotalEntities)
}

// conforms checks an answer against the output schema that its tool declares.
func conforms(t *testing.T, answer string, tool *mcp.Tool) error {
	require.NotNil(t, tool.OutputSchema, tool.Name)
	declared, err := json.Marshal(tool.OutputSchema)
	require.NoError(t, err)
	var schema jsonschema.Schema
	require.NoError(t, json.Unmarshal(declared, &schema))
	resolved, err := schema.Resolve(nil)
	require.NoError(t, err)
	var value map[string]any
	require.NoError(t, json.Unmarshal([]byte(answer), &value))
	return resolved.Validate(value)
}

func TestResourcesAndPrompts(t *testing.T) {
	t.Parallel()
	server := startServer(t)
	runApplication(t, server)
	c := connect(t, server)

	orders := call[harness.Detail](c, "get_entity", args{"entity_id": "orders"}).Entity
	for uri, expect := range map[string]string{
		"toise://schema":              `{"type":"service","count":3}`,
		"toise://guide":               "as_known_at",
		"toise://entity/" + orders.ID: `"label":"orders"`,
	} {
		resource, err := c.ReadResource(t.Context(), &mcp.ReadResourceParams{URI: uri})
		require.NoError(t, err, uri)
		require.Len(t, resource.Contents, 1)
		assert.Contains(t, resource.Contents[0].Text, expect)
	}

	prompts := map[string]struct {
		arguments map[string]string
		leadsTo   string
	}{
		"investigate_incident": {map[string]string{"entity": "orders", "window": "2h"}, "recent_changes"},
		"blast_radius":         {map[string]string{"entity": "app-1"}, "impact_of"},
		"explain_entity":       {map[string]string{"entity": "mailer"}, "get_entity"},
		"whats_changed":        {map[string]string{"window": "45m"}, "graph_diff"},
	}
	var offered []string
	for prompt, err := range c.Prompts(t.Context(), nil) {
		require.NoError(t, err)
		offered = append(offered, prompt.Name)
		filled, err := c.GetPrompt(t.Context(), &mcp.GetPromptParams{Name: prompt.Name, Arguments: prompts[prompt.Name].arguments})
		require.NoError(t, err, prompt.Name)
		text, err := json.Marshal(filled.Messages)
		require.NoError(t, err)
		assert.Contains(t, string(text), prompts[prompt.Name].leadsTo)
		for _, value := range prompts[prompt.Name].arguments {
			assert.Contains(t, string(text), value)
		}
	}
	assert.ElementsMatch(t, slices.Collect(maps.Keys(prompts)), offered)

	completed, err := c.Complete(t.Context(), &mcp.CompleteParams{
		Ref:      &mcp.CompleteReference{Type: "ref/prompt", Name: "blast_radius"},
		Argument: mcp.CompleteParamsArgument{Name: "entity", Value: "storef"},
	})
	require.NoError(t, err)
	assert.Contains(t, completed.Completion.Values, "storefront")
}

func TestBadArgumentsGetAPlainSentence(t *testing.T) {
	t.Parallel()
	server := startServer(t)
	runApplication(t, server)
	c := connect(t, server)
	for _, bad := range []struct {
		tool      string
		arguments args
		says      string
	}{
		{"get_neighbors", args{"entity_id": "orders", "max_depth": 7}, "max_depth 7 exceeds the maximum of 5"},
		{"get_neighbors", args{"entity_id": "orders", "direction": "up"}, "direction"},
		{"get_entity", args{}, "entity_id"},
		{"get_entity", args{"entity_id": "ordrs"}, "orders"},
		{"find_entities", args{"kind": "host"}, "kind"},
		{"find_entities", args{"limit": "many"}, "limit"},
		{"find_entities", args{"cursor": "nonsense"}, "cursor"},
		{"describe_schema", args{"as_of": "last Tuesday"}, "as_of"},
	} {
		message := c.refusal(bad.tool, bad.arguments)
		assert.Contains(t, message, bad.says)
		assert.NotRegexp(t, `\n|json:|Go struct`, message)
	}
}

func TestHostAndOriginAreChecked(t *testing.T) {
	t.Parallel()
	server := startServer(t)
	status := func(host, origin string) int {
		request, err := http.NewRequestWithContext(t.Context(), http.MethodPost, server.URL("/mcp"), strings.NewReader(string(harness.Ping)))
		require.NoError(t, err)
		request.Host = host
		request.Header = http.Header{"Content-Type": {"application/json"}, "Origin": {origin}}
		response, err := http.DefaultClient.Do(request)
		require.NoError(t, err)
		defer response.Body.Close()
		return response.StatusCode
	}
	assert.Equal(t, http.StatusOK, status(server.Listen, server.URL("")))
	assert.Equal(t, http.StatusForbidden, status(server.Listen, "http://other.example"))
	assert.Equal(t, http.StatusForbidden, status("other.example", "http://other.example"))
}
