# Calls that others have already counted: the service graph connector, OBI and Istio.

rules:
  - name: counted caller
    metrics: &counted [traces_service_graph_request_total, traces_service_graph_request]
    rising: true
    unless:
      # Stand-ins for a peer that was not found, and raw addresses.
      client: &nobody [user, unknown, unresolved, incoming, outgoing, unknown_service*, "*.*.*.*", "*:*"]
      virtual_node: client
    let: &client
      service.name: "{client}"
      service.namespace: "{client_service_namespace|client_service.namespace|client_k8s_namespace_name|client_k8s.namespace.name}"
      deployment.environment.name: "{client_deployment.environment.name|client_deployment.environment}"
    entity: service

  - name: counted callee
    metrics: *counted
    rising: true
    # For a database the server is a database's name, which says nothing of where it is.
    unless: {server: *nobody}
    when: {connection_type: ["", unset, messaging_system]}
    let:
      service.name: "{server}"
      service.namespace: "{server_service_namespace|server_service.namespace|server_k8s_namespace_name|server_k8s.namespace.name}"
      deployment.environment.name: "{server_deployment.environment.name|server_deployment.environment}"
    entity: service
    links:
      - {type: calls, from: service, with: *client, unless: {client: *nobody, connection_type: messaging_system}}

  # Where the caller is the stand-in, the callee is real.
  - name: counted entry point
    metrics: *counted
    rising: true
    when: {connection_type: virtual_node, client: user}
    unless: {server: *nobody}
    let: {service.name: "{server}", service.namespace: "{server_service_namespace|server_service.namespace}", deployment.environment.name: ""}
    entity: service

  # The callee sent no span, so its name is only what its caller calls it.
  - name: counted peer
    metrics: *counted
    rising: true
    when: {connection_type: virtual_node}
    unless: {client: *nobody, server: [user, unknown, unresolved, incoming, outgoing], virtual_node: client}
    let: {server.address: "{server}"}
    entity: network.endpoint
    dials: ["service:{server}"]
    links: [{type: calls, from: service, with: *client}]

  - name: mesh caller
    metrics: &mesh [istio_requests_total, istio_requests, istio_tcp_connections_opened*]
    rising: true
    unless: {source_workload: &unknown unknown, source_canonical_service: *unknown}
    let: &source
      service.name: "{source_canonical_service|source_workload}"
      service.namespace: "{source_workload_namespace}"
    entity: service

  - name: mesh callee
    metrics: *mesh
    rising: true
    unless: {destination_workload: *unknown, destination_canonical_service: *unknown}
    let:
      service.name: "{destination_canonical_service|destination_workload}"
      service.namespace: "{destination_workload_namespace}"
    entity: service
    links: [{type: calls, from: service, with: *source, unless: {source_workload: *unknown}}]

  - name: mesh egress
    metrics: *mesh
    rising: true
    when: {destination_workload: *unknown}
    # A Service in the cluster with no workload is one whose pods did not answer.
    unless: {source_workload: *unknown, destination_service: [unknown, "*Cluster", "*.svc.*"]}
    let: {server.address: "{destination_service}"}
    entity: network.endpoint
    links: [{type: calls, from: service, with: *source}]
