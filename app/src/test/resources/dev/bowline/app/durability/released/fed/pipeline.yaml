pipeline: fed
inputs:
  - { id: sale, writes: sale.made, field: paid, ends: day.ended }
knots:
  - id: day
    strategy: deterministic
    wind:
      collect:
        - { as: total, match: sale.made, reduce: sum, field: amount }
        - { as: ended, match: day.ended }
    condition: "ended != null"
