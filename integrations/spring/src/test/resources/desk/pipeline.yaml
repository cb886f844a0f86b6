pipeline: desk
knots:
  - id: support
    strategy: agent
    wind:
      collect: [{ as: user, match: user.said, field: text }]
    condition:
      instruction: Help.
      tools:
        - name: charge
          description: Take a payment
          parameters: { type: object, required: [eur], properties: { eur: { type: integer } } }
          service: { function: charge }
descriptors:
  - { id: reply, on: support, writes: agent.replied, data: { text: answer } }
