# Uses every key of the short form, of time and of requests.
pipeline: short
closes_on: [order.closed]
inputs:
  - { id: order, writes: order.placed }
  - { id: card, writes: card.paid }
  - { id: cash, writes: cash.paid }
  - { id: limit, writes: limit.set }
  - { id: close, writes: order.closed }
  - { id: night, writes: night.fell, cron: "0 2 * * *", zone: Europe/Paris }
knots:
  - id: limit
    wind: { collect: [{ as: eur, match: limit.set, field: eur }] }
    condition: eur != null
descriptors:
  - { id: audit, on: paid, writes: order.audited, data: { total: received, ok: true, by: key } }
  - id: paid
    when:
      order: { match: order.placed, standing: true }
      received: { match: [card.paid, cash.paid], reduce: sum, value: data.cents / 100, unique_by: data.id }
      recent: { match: card.paid, reduce: append, value: 1, within: 1h, by: data.at, if: received < order.amount }
    condition: received >= order.amount
    wind: { until: order.due, expires_as: order.lapsed }
    writes: order.paid
    key: order.customer
  - id: quiet
    when: { last: [card.paid, cash.paid] }
    wind: { idle: 5m, expires_as: payer.silent }
  - id: flag
    when: { sale: order.paid, night: night.fell }
    demands: [{ as: most, knot: limit, standing: true }]
    gates: [{ if: sale.received > most.eur }]
    once: true
    writes: order.flagged
    data: { over: sale.received - most.eur }
  - id: ship
    when: { sold: order.paid }
    serial: true
    cancel_on: [order.lapsed]
    fails_as: order.stuck
    service: { compute: item.sku + key, each: sold.order.lines }
    writes: order.shipped
    key: sold.order.shop
    carry: { amount: sold.received }
  - { id: tell, when: { stuck: order.stuck }, writes: owner.told }
