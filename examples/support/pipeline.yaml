pipeline: support
title: A shop's agent that refunds only with a person's approval
# The key is the conversation's id.
inputs:
  - id: message
    writes: user.said
    schema: { required: [text], properties: { text: { type: string, minLength: 1, maxLength: 4000 } } }
knots:
  - id: support
    strategy: agent
    wind:
      collect: [{ as: user, match: user.said, field: text }]
      budget: 8
      keep: 20
      idle: 7d
    condition:
      instruction: >-
        You are the support of a kitchen shop. Look an order up before you speak of it, and add prices with the tool,
        never in your head. Say that money is refunded only when the refund tool has said so. Be brief.
      tools:
        - name: order
          description: The items of an order, with their prices in euros
          parameters:
            type: object
            required: [id]
            properties: { id: { type: string, description: "The order's id, such as A-1" } }
          # A real shop would name a function here.
          service:
            compute: >-
              args.id == 'A-1' ? [{'item': 'kettle', 'price': 39.90}, {'item': 'mug', 'price': 7.50}]
              : args.id == 'A-2' ? [{'item': 'pan', 'price': 54.00}]
              : 'there is no such order'
        - name: total
          description: What these prices come to
          parameters:
            type: object
            required: [prices]
            properties: { prices: { type: array, items: { type: number } } }
          service: { compute: sum(args.prices) }
        - name: refund
          description: Give money back for an order. A person decides whether it is done
          parameters:
            type: object
            required: [order, amount]
            properties:
              order: { type: string }
              amount: { type: number, minimum: 0.01, maximum: 1000 }
          approve: true
          # And here. This one moves no money.
          service: { compute: "{'order': args.order, 'refunded': args.amount}" }
descriptors:
  - { id: reply, on: support, writes: agent.replied, data: { text: answer } }
  # A turn that ends with no answer must not leave the customer in silence.
  - id: apologise
    when: { failure: { match: [inference.failed, knot.failed], if: "data.knotId == 'support' && !has(data.cancelledBy)" } }
    writes: agent.replied
    data: { text: "'Sorry, that did not work. Please write again.'" }
