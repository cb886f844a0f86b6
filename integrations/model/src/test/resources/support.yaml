pipeline: support
knots:
  - id: support
    strategy: agent
    wind:
      collect: [{ as: user, match: user.said, field: text }]
    condition:
      instruction: You are the shop's support.
      tools:
        - name: lookup
          description: Where an order is
          parameters: &order { type: object, required: [order], properties: { order: { type: string } } }
          service: { function: lookup }
        - name: price
          description: What an order cost
          parameters: *order
          service: { function: price }
        - name: refund
          description: Give an order's money back
          parameters: *order
          service: { function: refund }
          approve: true
descriptors:
  - { id: reply, on: support, writes: agent.replied, data: { text: answer, usage: usage } }
