entities:
  host:
    identity: [{keys: [id]}, {keys: [name]}]
  pod:
    identity: [{keys: [uid]}, {keys: [name], qualifiers: [cluster], reused: true}]
    lifetime: 15m
    ephemeral: true
    state: [phase]
    ended_when: {phase: [Succeeded]}
  node:
    identity: [{keys: [name], qualifiers: [cluster]}, {keys: [uid]}]
    context: ["{cluster}"]
  deployment:
    identity: [{keys: [name]}]
    replicas: {ready: ready, desired: desired}
  service:
    identity: [{keys: [name], qualifiers: [namespace, deployment.environment.name]}]
    context: ["{namespace}", "{deployment.environment.name}"]
    collect: {versions: version}
  instance:
    identity: [{keys: [name]}]
    lifetime: 15m
    ephemeral: true
  endpoint:
    identity: [{keys: [name]}]
    lifetime: 8d
relations:
  runs_on: {impact: hosted}
  part_of: {impact: member}
  calls: {impact: dependent, lifetime: 8d, dormant_after: 1d}
  connected_to: {impact: mutual, symmetric: true}
  feeds: {impact: dependent}
  cools: {impact: balanced}
  mounted_in: {impact: hosted, owner: target}
  routes_to: {impact: balanced}
