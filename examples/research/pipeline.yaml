pipeline: research
title: Split a topic into questions, study each, and write a report

inputs:
  - { id: topic, writes: topic.received, field: text }
  - { id: note, writes: note.added, field: text }

descriptors:
  - id: plan
    when: { topic: topic.received }
    service:
      instruction: Split the topic into the few questions that its text can best answer.
      schema:
        type: object
        required: [questions]
        properties:
          questions: { type: array, minItems: 1, maxItems: 4, items: { type: string } }
      emit:
        unfold:
          for_each: questions
          # One cell for each question. One that the topic leaves unsure waits for notes.
          knot:
            id: "cell.q{index}"
            strategy: semantic_evaluator
            wind:
              integrate: through_world
              reset: never
              budget: 3
              collect:
                - { as: topic, match: question.asked, field: topic, where: [{ field: number, equals: "{index}" }] }
                - { as: note, match: note.added, field: text }
            condition: { questions: ["{item}"], threshold_grade: 0.6 }
          head:
            writes: question.asked
            data: { number: "{index}", question: "{item}", topic: "{scope.topic.text}" }
          close:
            id: report
            demands_from_items: { as: "q{index}", knot: "cell.q{index}" }
            service:
              instruction: Write a short report from these findings.
              emit: { writes: report.written }

  - { id: abandon, when: { failure: service.failed }, writes: research.failed }
