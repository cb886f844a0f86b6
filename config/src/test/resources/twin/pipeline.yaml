# Uses each key at each place where the other twins do not. ShortTwin has it in Java.
pipeline: twin
remember_for: 30d
inputs:
  - { id: night, writes: night.fell, cron: "0 2 L * *", zone: Europe/Paris, schema: { type: object } }
knots:
  - id: window
    was: burst
    strategy: deterministic
    wind:
      collect:
        - { as: uses, match: [card.used, card.tried], reduce: append, value: data.eur, unique_by: data.id, within: 1h, by: data.at }
        - { as: card, was: issued, match: [card.issued], standing: true }
      idle: 2d
      expires_as: card.rested
    condition: size(uses) > 3
  - id: valid
    strategy: deterministic
    wind: { collect: [{ as: card, match: card.issued }], until: card.ends }
    condition: card != null
  - id: mood
    strategy: semantic_evaluator
    wind:
      collect: [{ as: said, was: heard, match: user.said, value: data.text }]
      reset_on: [user.left]
      idle: 10m
      expires_as: user.silent
    condition: { questions: [Is it urgent?], threshold_grade: 0.5, evaluate_understanding: true }
descriptors:
  - id: paid
    was: settled
    when:
      order: order.placed
      method: [card.chosen, cash.chosen]
      received: { was: total, match: payment.received, reduce: sum, field: amount, unique_by: data.id, where: [{ field: ok, equals: true }] }
      fees: { match: [fee.added, tip.added], reduce: sum, value: data.cents / 100, standing: true, if: data.cents > 0 }
      visits: { match: page.seen, reduce: append, keep: 9, within: 1d12h, by: data.at }
    condition: order != null && received >= order.amount
    wind: { timeout: 30m, expires_as: order.lapsed, reset: on_ready, reset_on: [order.dropped] }
    writes: order.paid
    key: order.customer
    data: { customer: order.customer, amount: received }
  - { id: silent, when: { last: heartbeat }, wind: { idle: 5m, expires_as: device.silent } }
  - id: ship
    when: { sale: order.paid }
    wind: { until: sale.due, reset: never }
    demands: [{ as: card, knot: valid, standing: true }, { as: mood, knot: mood }]
    gates: [{ if: sale.amount <= 500 }]
    once: 1d12h
    service: { function: ship, each: sale.parcels }
    writes: order.shipped
    key: sale.customer
    carry: { amount: sale.amount }
    serial: true
    cancel_on: [order.dropped, user.left]
    fails_as: order.stuck
  - id: plan
    when: { topic: topic.received }
    carry: { topic: topic }
    service:
      instruction: Split it.
      schema: { properties: { parts: { type: array } } }
      emit:
        unfold:
          for_each: parts
          knot:
            id: "part.{index}"
            strategy: semantic_evaluator
            wind: { collect: [{ as: seed, match: part.seeded }] }
            condition: { questions: ["{item}"], threshold_grade: 1 }
          head: { writes: part.seeded }
          close:
            id: join
            demands_from_items: { as: "p{index}", knot: "part.{index}" }
            service: { compute: item, each: "[1, 2]", emit: { writes: parts.joined } }
  - id: flag
    was: mark
    action: emit
    on: window
    demands: [{ as: mood, knot: mood }, { as: held, knot: valid, standing: true }]
    gates: [{ if: card != null }, { scope: mood, min_grade: 0.7 }]
    once: 7d
    writes: card.flagged
    data: { uses: size(uses) }
  - id: block
    was: stop
    once: true
    action: operator
    on: window
    service: { function: block, each: activation.uses, emit: { writes: card.blocked } }
    serial: true
    cancel_on: [card.issued]
    fails_as: card.unblocked
