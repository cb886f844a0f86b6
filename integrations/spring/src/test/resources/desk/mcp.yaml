pipeline: desk
knots:
  - id: support
    strategy: agent
    wind:
      collect: [{ as: user, match: user.said, field: text }]
    condition:
      instruction: Help.
      tools: [{ mcp: myMirror }]
descriptors:
  - { id: reply, on: support, writes: agent.replied, data: { text: answer } }
