pipeline: shop
descriptors:
  - id: paid
    when: { order: order.placed, payment: payment.received }
    wind: { timeout: 30m, expires_as: order.lapsed }
    writes: order.paid
  - id: ship
    when: { sale: order.paid }
    service: { function: ship }
    writes: order.shipped
    fails_as: order.stuck
