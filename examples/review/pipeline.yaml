pipeline: review
title: Draft, critique and revise, until the score is 8 or three rounds are over

inputs:
  - { id: brief, writes: brief.received, field: text }

descriptors:
  # Each brief on a key is a new edition. Every request carries its edition and round into its answer.
  - id: draft
    when:
      brief: &brief { match: brief.received, field: text, standing: true }
      edition: &edition { match: brief.received, reduce: count, standing: true }
    service:
      instruction: Write the text that the brief asks for. Reply with that text alone.
      schema: { type: string }
    writes: draft.written
    carry: { edition: edition, round: "1" }

  # An answer about an earlier edition goes no further.
  - id: critique
    when:
      brief: *brief
      edition: *edition
      draft: { match: draft.written, if: data.carried.edition == edition }
    service:
      instruction: Score the draft's result against the brief, from 0 to 10, and say what would improve it.
      schema:
        type: object
        required: [score, advice]
        properties:
          score: { type: number, minimum: 0, maximum: 10 }
          advice: { type: string }
    writes: draft.critiqued
    carry: { edition: edition, round: draft.carried.round, text: draft.result }

  - id: revise
    when:
      brief: *brief
      edition: *edition
      critique:
        match: draft.critiqued
        if: data.carried.edition == edition && data.result.score < 8 && data.carried.round < 3
    service:
      instruction: Rewrite the text that the critique carried, as it advises. Reply with the new text alone.
      schema: { type: string }
    writes: draft.written
    carry: { edition: edition, round: critique.carried.round + 1 }

  - id: finish
    when:
      edition: *edition
      critique:
        match: draft.critiqued
        if: data.carried.edition == edition && (data.result.score >= 8 || data.carried.round >= 3)
    writes: review.finished
    data: { text: critique.carried.text, score: critique.result.score, rounds: critique.carried.round }

  - id: abandon
    when:
      edition: *edition
      reason: { match: service.failed, if: data.carried.edition == edition, field: reason }
    writes: review.failed
