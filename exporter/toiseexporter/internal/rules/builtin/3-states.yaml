# States that arrive as metrics. Each has a rule to itself, so that one never erases another.

rules:
  - name: target up
    metrics: up
    when: {service.name: "*"}
    let: {host.id: "{$machine.id}", host.name: "{$machine.name}", local_to: "{$target.local_to}"}
    entity: service.instance
    proof: aside
    state: {up: &truth {from: "{$value}", values: {0: false, 1: true}}}

  - name: host up
    metrics: up
    when: {$reporter: node_exporter scrape}
    entity: host
    proof: aside
    state: {up: *truth}

  - name: pod phase
    metrics: [k8s.pod.phase, k8s.pod.status.phase, "*kube_pod_status_phase"]
    entity: k8s.pod
    state:
      k8s.pod.phase:
        from: "{k8s.pod.status.phase|phase|$value}"
        values: {1: Pending, 2: Running, 3: Succeeded, 4: Failed, 5: Unknown,
          Pending: Pending, Running: Running, Succeeded: Succeeded, Failed: Failed, Unknown: Unknown}

  - name: pod status reason
    metrics: k8s.pod.status_reason
    entity: k8s.pod
    state:
      k8s.pod.status_reason:
        from: "{$value}"
        values: {1: Evicted, 2: NodeAffinity, 3: NodeLost, 4: Shutdown, 5: UnexpectedAdmissionError}

  - name: pod readiness
    metrics: "*kube_pod_status_ready"
    entity: k8s.pod
    state: {ready: {from: "{condition}", values: {"true": true, "false": false, unknown: false}}}

  - name: container readiness
    metrics: [k8s.container.ready, "*kube_pod_container_status_ready"]
    entity: container
    state: {ready: *truth}

  - name: container restarts
    metrics: [k8s.container.restarts, k8s.container.restart.count, container.restarts, "*kube_pod_container_status_restarts_total"]
    entity: container
    state: {restarts: "{$value}"}

  - name: container status
    metrics: k8s.container.status.state
    entity: container
    state: {container.status: "{k8s.container.status.state}"}

  # Nothing says that a reason has passed. It only stops being given.
  - name: container status reason
    metrics: [k8s.container.status.reason, "*kube_pod_container_status_waiting_reason", "*kube_pod_container_status_terminated_reason"]
    entity: container
    proof: aside
    lifetime: 3m
    state: {container.status.reason: "{k8s.container.status.reason|reason}"}

  - name: node readiness
    metrics: [k8s.node.condition_ready, &condition k8s.node.condition, k8s.node.condition.status, &ksm "*kube_node_status_condition"]
    when: {condition: [Ready, ""], k8s.node.condition.type: [Ready, ""]}
    entity: k8s.node
    state:
      k8s.node.condition_ready: &nodeCondition
        from: "{k8s.node.condition.status|status|$value}"
        values: {1: "true", 0: "false", -1: unknown, "true": "true", "false": "false", unknown: unknown}
  - name: node memory pressure
    metrics: [*condition, *ksm]
    when: {condition: MemoryPressure}
    entity: k8s.node
    state: {k8s.node.condition_memory_pressure: *nodeCondition}
  - name: node disk pressure
    metrics: [*condition, *ksm]
    when: {condition: DiskPressure}
    entity: k8s.node
    state: {k8s.node.condition_disk_pressure: *nodeCondition}
  - name: node process pressure
    metrics: [*condition, *ksm]
    when: {condition: PIDPressure}
    entity: k8s.node
    state: {k8s.node.condition_pid_pressure: *nodeCondition}
  - name: node cordon
    metrics: "*kube_node_spec_unschedulable"
    entity: k8s.node
    state: {k8s.node.unschedulable: *truth}

  - name: namespace phase
    metrics: [k8s.namespace.phase, "*kube_namespace_status_phase"]
    entity: k8s.namespace
    state:
      k8s.namespace.phase:
        from: "{k8s.namespace.phase|phase|$value}"
        values: {1: active, 0: terminating, Active: active, Terminating: terminating, active: active, terminating: terminating}

  - name: claim phase
    metrics: [k8s.persistentvolumeclaim.status.phase, "*kube_persistentvolumeclaim_status_phase"]
    entity: k8s.persistentvolumeclaim
    state: {k8s.persistentvolumeclaim.phase: "{k8s.persistentvolumeclaim.status.phase|phase}"}

  - name: desired replicas
    metrics:
      - k8s.deployment.desired
      - k8s.replicaset.desired
      - k8s.statefulset.desired_pods
      - k8s.daemonset.desired_scheduled_nodes
      - k8s.*set.pod.desired
      - k8s.deployment.pod.desired
      - k8s.daemonset.node.desired_scheduled
      - "*kube_deployment_spec_replicas"
      - "*kube_replicaset_spec_replicas"
      - "*kube_statefulset_replicas"
      - "*kube_daemonset_status_desired_number_scheduled"
    entity: &workloads [k8s.replicaset, k8s.deployment, k8s.statefulset, k8s.daemonset]
    state: {replicas.desired: "{$value}"}

  - name: ready replicas
    metrics:
      - k8s.deployment.available
      - k8s.replicaset.available
      - k8s.statefulset.ready_pods
      - k8s.daemonset.ready_nodes
      - k8s.*.pod.available
      - k8s.statefulset.pod.ready
      - k8s.daemonset.node.ready
      - "*kube_deployment_status_replicas_available"
      - "*kube_replicaset_status_ready_replicas"
      - "*kube_statefulset_status_replicas_ready"
      - "*kube_daemonset_status_number_ready"
    entity: *workloads
    state: {replicas.ready: "{$value}"}

  - name: active job pods
    metrics: [k8s.job.active_pods, k8s.job.pod.active, "*kube_job_status_active"]
    entity: k8s.job
    state: {pods.active: "{$value}"}
  - name: failed job pods
    metrics: [k8s.job.failed_pods, k8s.job.pod.failed]
    entity: k8s.job
    state: {pods.failed: "{$value}"}
  - name: successful job pods
    metrics: [k8s.job.successful_pods, k8s.job.pod.successful, "*kube_job_status_succeeded"]
    entity: k8s.job
    state: {pods.succeeded: "{$value}"}

  - name: replication role
    metrics: redis.role
    let:
      server.address: "{$peer.address}"
      server.port: "{$peer.port}"
      local_to: "{$peer.local_to}"
      k8s.service.name: "{$peer.service}"
      k8s.namespace.name: "{$peer.namespace}"
    entity: db
    proof: aside
    state: {replication.role: "{role}"}
