pipeline: shop
descriptors:
  - id: charge
    when: { order: order.placed }
    service: { function: charge, schema: charged.json }
    writes: order.charged
