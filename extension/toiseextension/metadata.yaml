display_name: Toise Extension
type: toise

status:
  class: extension
  stability:
    alpha: [extension]
  disable_codecov_badge: true

attributes:
  operation:
    description: The name of the tool that was called.
    type: string
  outcome:
    description: How the call ended.
    type: string
    enum: [ok, refused, cancelled, failed]

telemetry:
  metrics:
    toise_call_duration:
      enabled: true
      stability: alpha
      description: Time taken to answer a call of a tool.
      unit: s
      attributes: [operation, outcome]
      histogram:
        value_type: double
        bucket_boundaries: [0.0005, 0.001, 0.005, 0.025, 0.1, 0.5, 2.5, 10, 30]
    toise_observations:
      enabled: true
      stability: alpha
      description: Observations that were stored.
      unit: "{observation}"
      sum:
        value_type: int
        monotonic: true
    toise_refused_batches:
      enabled: true
      stability: alpha
      description: Batches of observations that could not be stored.
      unit: "{batch}"
      sum:
        value_type: int
        monotonic: true
    toise_repeats:
      enabled: true
      stability: alpha
      description: Reports that an earlier observation still holds.
      unit: "{repeat}"
      sum:
        value_type: int
        monotonic: true

tests:
  # The generated lifecycle test starts two at once, and a data directory has one owner. See TestRestart.
  skip_lifecycle: true
