pipeline: visits
knots:
  - id: over
    strategy: deterministic
    wind:
      timeout: 3650d
      collect:
        - { as: arrival, match: guest.arrived }
        - { as: departure, match: guest.left }
    condition: arrival != null && departure != null
descriptors:
  - { id: bill, action: emit, on: over, writes: guest.billed }
