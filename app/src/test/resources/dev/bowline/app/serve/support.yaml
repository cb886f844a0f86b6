pipeline: shop
inputs:
  - { id: said, writes: user.said, field: text }
knots:
  - id: support
    strategy: agent
    wind:
      collect: [{ as: user, match: user.said, field: text }]
      budget: 8
    condition:
      instruction: You are the shop's support.
      tools:
        - name: total
          description: What these prices come to
          parameters: { type: object, required: [prices], properties: { prices: { type: array, items: { type: number } } } }
          service: { compute: sum(args.prices) }
        - name: refund
          description: Give an order's money back
          parameters: { type: object, required: [order], properties: { order: { type: string } }, additionalProperties: true }
          service: { function: refund }
          approve: true
descriptors:
  - { id: reply, on: support, writes: agent.replied, data: { text: answer } }
  - id: audit
    when: { step: { match: service.answered, if: data.knotId == 'support' } }
    writes: step.audited
