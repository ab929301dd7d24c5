package toiseexporter

import (
	"os"
	"path/filepath"
	"regexp"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.opentelemetry.io/collector/exporter"
)

func withRules(t *testing.T, text string) func(*Config, *exporter.Settings) {
	path := filepath.Join(t.TempDir(), "rules.yaml")
	require.NoError(t, os.WriteFile(path, []byte(text), 0o600))
	return func(cfg *Config, _ *exporter.Settings) { cfg.RuleFiles = append(cfg.RuleFiles, path) }
}

// withExample uses the rule file that the manual shows under a name.
func withExample(t *testing.T, name string) func(*Config, *exporter.Settings) {
	manual, err := os.ReadFile("../../docs/rules.md")
	require.NoError(t, err)
	block := regexp.MustCompile("(?s)# " + regexp.QuoteMeta(name) + "\n(.*?)```").FindSubmatch(manual)
	require.NotNil(t, block)
	return withRules(t, string(block[1]))
}

func TestTeamsExample(t *testing.T) {
	w := newWorld(t, withExample(t, "teams.yaml"))
	w.send(`resource service.name: cart, team: shop
		server a
		resource service.name: web, team: shop
		server b
		resource service.name: mail
		log`)
	assert.Equal(t, `service:cart
  owned_by team:shop
service:mail
service:web
  owned_by team:shop
team:shop
`, w.show(nil, true))
}

func TestSwitchesExample(t *testing.T) {
	w := newWorld(t, withExample(t, "teams.yaml"), withExample(t, "switches.yaml"))
	for _, status := range []string{"1", "1", "2"} {
		w.send(`resource host.name: poller, switch.name: core-1, switch.rack: B2
			metric snmp.if.status 7 ifName: ge0
			metric snmp.if.status ` + status + ` ifName: ge1`)
		w.Advance(time.Minute)
	}
	w.Advance(5 * time.Minute)
	assert.Equal(t, `switch.port:ge0 (core-1) oper_state=unknown
switch.port:ge1 (core-1) oper_state=down
switch:core-1 (B2) [silent] switch.rack=B2
  has_port switch.port:ge0 (core-1)
  has_port switch.port:ge1 (core-1)
`, w.show(nil, true))
	assert.Contains(t, w.History(), "entity.state_changed switch.port:ge1 (core-1) oper_state:up>down")
}

func TestRulesOverrideAndDisable(t *testing.T) {
	w := newWorld(t, withRules(t, `
disable: [disk]
secrets: [Badge.*]
spellings: {host.name: [hostname]}
entities:
  tenant: {identity: [{keys: [tenant.id]}]}
rules:
  - {name: host, entity: host, set: {site: "{cloud.region}"}}
  - name: tenant
    spans: [server]
    having: [tenant.id]
    entity: tenant
    attributes: [tenant.plan]
    links: [{type: serves, from: service}]
`))
	w.send(`resource hostname: web-1, os.type: linux, cloud.region: eu, badge.number: 7
		metric system.disk.io 1 device: sda
		resource service.name: cart
		server a tenant.id: 42, tenant.plan: gold, request.id: x`)
	assert.Equal(t, `host:web-1 cloud.region=eu site=eu
service:cart
  serves tenant:42
tenant:42 tenant.plan=gold
`, w.show(nil, true))
}
