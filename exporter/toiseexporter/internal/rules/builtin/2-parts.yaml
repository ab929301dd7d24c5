# The parts of machines and devices. Only the metric's name says what kind of thing a "device" is.

rules:
  - name: network.interface
    metrics: [system.network.*, k8s.node.network.*, node_network_info, node_network_up, node_network_receive_bytes*]
    when: &ofMachine {$reporter: [hostmetrics, kubeletstats, node_exporter]}
    unless: &ofPod {$pod: "*", $interface: [veth*, cali*, lxc*, azv*, gke*, eni*]} # the far ends of pods' interfaces
    let:
      <<: &onMachine {host.id: "{$machine.id}", host.name: "{$machine.name}"}
      network.interface.name: "{$interface}"
    entity: network.interface
    links:
      - {type: has_interface, from: host, distance: 1}
      - {type: has_interface, from: k8s.node, distance: 2}

  - name: link state
    metrics: node_network_info
    unless: *ofPod
    let: {<<: *onMachine, network.interface.name: "{$interface}"}
    entity: network.interface
    proof: aside
    state: {oper_state: "{operstate}"}
    set: {admin_state: "{adminstate}", network.interface.mac: "{address}"}

  # This is also 0 where the state is unknown, as it always is on loopback and tunnels.
  - name: link up
    metrics: node_network_up
    unless: {$pod: "*", $interface: [lo, tun*, wg*, tailscale*, veth*, cali*, lxc*, azv*, gke*, eni*]}
    let: {<<: *onMachine, network.interface.name: "{$interface}"}
    entity: network.interface
    proof: aside
    state: {oper_state: {from: "{$value}", values: {0: down, 1: up}}}

  - name: device interface
    metrics: "*"
    having: [network.interface.name, interface.name]
    when: {network.device.id: "*"}
    let: {network.interface.name: "{network.interface.name|interface.name}", host.id: "", host.name: ""}
    entity: network.interface
    proof: lives
    links: [{type: has_interface, from: network.device}]

  - name: disk
    metrics: [system.disk.*, node_disk_info, node_disk_read_bytes*]
    when: *ofMachine
    unless: {$pod: "*", $device: [loop*, ram*]}
    let: {<<: *onMachine, system.device: "{$device}"}
    entity: disk
    links:
      - {type: has_disk, from: host, distance: 1}
      - {type: has_disk, from: k8s.node, distance: 2}

  - name: filesystem
    metrics: [system.filesystem.*, node_filesystem_*]
    when: *ofMachine
    unless: &ofContainer
      $pod: "*"
      $mountpoint: ["*/kubelet/pods/*", /run/containerd/*, /var/lib/docker/*/*, /etc/host*, /etc/resolv.conf, /dev/termination-log]
    let: {<<: *onMachine, system.filesystem.mountpoint: "{$mountpoint}"}
    entity: filesystem
    # One mount may hide another, and not every metric gives the type.
    per: ["{$device}", "{$filesystem_type}"]
    set:
      system.device: "{$device}"
      system.filesystem.type: "{$filesystem_type}"
      read_only: {from: "{$filesystem_mode}", values: {ro: true, rw: false}}
    links:
      - {type: has_filesystem, from: host, distance: 1}
      - {type: has_filesystem, from: k8s.node, distance: 2}

  - name: filesystem mode
    metrics: node_filesystem_readonly
    unless: *ofContainer
    let: {<<: *onMachine, system.filesystem.mountpoint: "{$mountpoint}"}
    entity: filesystem
    proof: aside
    per: ["{$device}"]
    state: {read_only: {from: "{$value}", values: {0: false, 1: true}}}
