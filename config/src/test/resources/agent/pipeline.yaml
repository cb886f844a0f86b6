# Uses each key of an agent. AgentTwin has it in Java.
pipeline: agent
knots:
  - id: support
    strategy: agent
    wind:
      collect:
        - { as: user, match: user.said, field: text, where: [{ field: muted, not_equals: true }] }
        - { as: mail, match: [mail.received], value: data.body, if: data.spam < 0.5 }
      budget: 8
      keep: 0
      reset_on: [user.left]
      idle: 1d
      expires_as: user.silent
    condition:
      instruction: You are the shop's support.
      via: large
      schema: { type: object, properties: { text: { type: string } }, required: [text] }
      tools:
        - name: total
          description: What these prices come to
          parameters: { type: object, properties: { prices: { type: array, items: { type: number } } }, required: [prices] }
          service: { compute: sum(args.prices) }
        - name: refund
          description: Give an order's money back
          parameters: { type: object, properties: { order: { type: string } }, required: [order] }
          service: { function: refund }
          approve: true
        - name: stock
          description: What is on the shelves
          service: { instruction: List the stock., via: depot, schema: { type: array } }
        - name: smooth
          description: Blurs a grid
          parameters: { type: object, properties: { grid: { type: array } } }
          service: { graph: { definition: { nodes: [] }, inputs: { x: args.grid }, outputs: { z: z } } }
        - { mcp: files }
        - { mcp: files, only: [write, delete], approve: true }
descriptors:
  - { id: reply, on: support, writes: agent.replied, data: { text: answer, spent: usage.output } }
