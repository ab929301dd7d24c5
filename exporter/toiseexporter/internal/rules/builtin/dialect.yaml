# How attributes are spelled, which are secret, and which may travel on datapoints.

# The current name of an attribute, and its other names. Names that end in * stand for whole families.
# A name that starts with $ is a fact about a span or datapoint: the first of its attributes that has a value.
spellings:
  container.image.tag: [container.image.tags]
  container.runtime.name: [container.runtime]
  db.system.name: [db.system, db.type, db_system_name, db_system]
  deployment.environment.name: [deployment.environment]
  container.label.*: [container.labels.*]
  k8s.pod.label.*: [k8s.pod.labels.*]
  k8s.pod.annotation.*: [k8s.pod.annotations.*]
  messaging.destination.temporary: [messaging.temp_destination]
  messaging.operation.type: [messaging.operation]
  process.creation.time: [process.start_time]

  $address: [server.address, net.peer.name, peer.hostname, http.host, server_address, net_peer_name]
  $port: [server.port, net.peer.port, peer.port, network.peer.port, net.sock.peer.port, server_port, net_peer_port]
  $ip: [network.peer.address, net.sock.peer.addr, net.peer.ip, upstream_address, peer.address]
  $url: [url.full, http.url, db.connection_string, messaging.url]
  $logical_peer: [service.peer.name, peer.service, upstream_cluster.name, upstream_cluster]
  $listen_address: [server.address, http.host, net.host.name, http.server_name]
  $listen_port: [server.port, net.host.port]
  $rpc_method: [rpc.service, grpc.method.service, grpc.service, rpc.method, grpc.method, grpc.method.name, rpc_service]
  $destination: [messaging.destination.template, messaging.destination.name, messaging.destination, messaging.source.name]
  $routing_key: [messaging.rabbitmq.destination.routing_key, messaging.rabbitmq.routing_key]
  $interface: [network.interface.name, system.device, device, interface]
  $device: [system.device, device]
  $mountpoint: [system.filesystem.mountpoint, mountpoint]
  $filesystem_type: [system.filesystem.type, fstype, type]
  $filesystem_mode: [system.filesystem.mode, mode]

# Old values, in lower case, and the current ones.
synonyms:
  db.system.name:
    adabas: softwareag.adabas
    cache: intersystems.cache
    cosmosdb: azure.cosmosdb
    db2: ibm.db2
    dynamodb: aws.dynamodb
    firebird: firebirdsql
    h2: h2database
    hanadb: sap.hana
    informix: ibm.informix
    ingres: actian.ingres
    intersystems_cache: intersystems.cache
    maxdb: sap.maxdb
    mongo: mongodb
    mssql: microsoft.sql_server
    netezza: ibm.netezza
    oracle: oracle.db
    other_sql: sql
    postgres: postgresql
    redshift: aws.redshift
    spanner: gcp.spanner
    sqlserver: microsoft.sql_server
  messaging.system: {amazonsqs: aws_sqs, aws.sqs: aws_sqs}
  messaging.operation.type: {publish: send, create: send, deliver: process}
  entity.type: {k8s.container: container}

secrets:
  - "*password*"
  - "*passwd*"
  - "*passphrase*"
  - "*secret*"
  - "*token*"
  - "*credential*"
  - "*api*key*"
  - "*access*key*"
  - "*private*key*"
  - "*license*key*"
  - "*authorization*"
  - "*cookie*"
  - "*conn*string*"
  - "*conn_str"
  - "*connstr"
  - "*ssh*key"
  - "*signing*key"
  - "*encryption*key"
  - "*last-applied-configuration"
  - "*command*line"
  - "*cmdline"
  - "*command_args"
  - "*.command"
  - "*.args"
  - "*environment_variable*"
  - process.env*
  - container.env*
  - process.title
  - "*.arguments"
  - "*.env.*"
  - "*.dsn"
  - "*.pwd"
  - "*_pwd"
  - "*.pass"
  - "*_pass"
  - "*.argv"
  - "*.statement"
  - "db.query.*"
  - url.query
  - env.*
  - args
  - arguments
  - argv
  - command
  - dsn
  - env_vars
  - pass
  - pwd
  - statement

# Attributes that are dropped unless a rule wants them. They describe something other than the resource's
# most specific entity, such as one of its volumes or one of its users' sessions.
ignore:
  - k8s.*
  - host.*
  - os.*
  - process.*
  - container.id
  - container.short_id
  - service.instance.id
  - log.*
  - session.*
  - browser.*
  - device.*
  - user.*
  - user_agent.*
  - enduser.*
  - com.splunk.*
  - opencensus.*

flattened:
  subjects:
    - host.id
    - host.name
    - container.id
    - network.device.id
    - k8s.node.name
    - k8s.namespace.name
    - k8s.pod.uid
    - k8s.pod.name
    - k8s.deployment.name
    - k8s.statefulset.name
    - k8s.daemonset.name
    - k8s.replicaset.name
    - k8s.job.name
    - k8s.cronjob.name
    - k8s.service.name
    - k8s.persistentvolumeclaim.name
  tenants: [service.name, service.instance.id, k8s.container.name, container.name]
  details:
    - service.namespace
    - service.version
    - telemetry.sdk.language
    - host.type
    - os.type
    - cloud.availability_zone
    - container.image.name
    - container.image.tag
    - process.pid
    - process.executable.name
    - k8s.pod.ip
    - network.device.name
    - network.device.address
    - k8s.kubelet.version
    - k8s.workload.kind
    - k8s.workload.name
    - k8s.node.uid
    - k8s.namespace.uid
    - k8s.deployment.uid
    - k8s.statefulset.uid
    - k8s.daemonset.uid
    - k8s.replicaset.uid
    - k8s.job.uid
    - k8s.cronjob.uid
  scope: [k8s.cluster.name, k8s.cluster.uid, deployment.environment.name, cloud.provider, cloud.account.id, cloud.region]
