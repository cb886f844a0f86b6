pipeline: desk
inputs:
  - { id: nightly, writes: night.fell, cron: "0 2 1 1 *", zone: Europe/Paris }
  - { id: limit, writes: limit.set }
  - { id: card, writes: card.paid }
  - { id: cash, writes: cash.paid }
  - { id: letter, writes: letter.written }
  - { id: withdraw, writes: letter.withdrawn }
descriptors:
  - id: tally
    when:
      limit: { match: limit.set, field: eur, standing: true }
      paid: { match: [card.paid, cash.paid], reduce: sum, value: data.eur, unique_by: data.id }
    condition: limit != null && paid >= limit
    writes: limit.reached
    data: { over: paid - limit }
  - id: quiet
    when:
      recent: { match: card.paid, reduce: append, within: 1h, by: data.at }
    wind: { idle: 30d, expires_as: card.unused }
  - id: send
    when: { letter: letter.written }
    serial: true
    cancel_on: [letter.withdrawn]
    fails_as: letter.bounced
    service: { instruction: Deliver it., via: caller, each: letter.to, schema: { type: boolean } }
    writes: letter.sent
  - id: chase
    when:
      bounce: { match: [letter.bounced, card.unused, chased], if: "factType != 'chased'" }
    wind: { until: "timestamp('2999-01-01T00:00:00Z')" }
    writes: chased
  - id: report
    when: { night: night.fell }
    demands: [{ as: reached, knot: tally }]
    writes: reported
    data: { due: night.due }
