pipeline: billing
title: Charge each month, remind three times, and then let the subscription lapse

# The key is the subscription's id. An invoice is named by the day on which it fell due.
inputs:
  - id: sign-up
    writes: subscription.started
    schema:
      required: [customer, amount, since]
      properties:
        customer: { type: string, minLength: 1, maxLength: 100 }
        amount: { type: number, minimum: 0.01, maximum: 1000000, multipleOf: 0.01 }
        since: &day { type: string, pattern: '^20\d\d-\d\d-\d\d$' }
  - id: payment
    writes: payment.received
    schema: { required: [invoice], properties: { invoice: *day } }
  - { id: cancellation, writes: subscription.cancelled }

closes_on: [subscription.cancelled, subscription.lapsed]

descriptors:
  # Each renewal sets the next deadline itself, so nothing that happens to a charge can stop it.
  # The months count from the first day, so 31 January leads to 29 February and then to 31 March.
  - id: renew
    when:
      plan: { match: subscription.started, if: plan == null, standing: true }
      months: { match: invoice.due, reduce: count, standing: true }
      invoice:
        match: [subscription.started, invoice.due]
        value: string(addMonths(timestamp(plan.since), months)).substring(0, 10)
        standing: true
    wind: { until: invoice, expires_as: invoice.due }

  - id: charge
    when:
      plan: { match: invoice.due, field: plan }
      invoice: { match: invoice.due, field: invoice }
    service: { function: charge }
    serial: true
    cancel_on: [subscription.cancelled, subscription.lapsed]
    writes: invoice.charged
    fails_as: charge.failed
    carry: { invoice: invoice }

  # Writes invoice.overdue every three days, from the first declined charge until all are paid.
  # After any cause but `error` the card may have been charged, so that failure waits for a person.
  - id: arrears
    when:
      declined:
        match: charge.failed
        if: data.cause == 'error'
        value: data.carried.invoice
        reduce: append
        standing: true
      paid:
        match: [payment.received, invoice.charged]
        if: declined != null
        value: "factType == 'payment.received' ? data.invoice : data.carried.invoice"
        reduce: append
        standing: true
      unpaid:
        match: [charge.failed, payment.received, invoice.charged, invoice.overdue]
        if: declined != null
        value: declined.filter(day, !(day in paid))
        standing: true
    condition: unpaid == []
    wind: { timeout: 3d, expires_as: invoice.overdue, reset_on: [arrears.cleared] }
    writes: arrears.cleared

  # Only a reminder that was sent counts. One that fails is tried again in three days; a third failure waits for a person.
  - id: remind
    when:
      sent: &sent { match: reminder.sent, reduce: count, standing: true }
      failed: { match: reminder.failed, if: failed < 2, reduce: count, standing: true }
      unpaid: { match: invoice.overdue, if: sent < 3, field: unpaid }
      number: { match: invoice.overdue, if: sent < 3, value: sent + 1 }
    condition: unpaid != null
    wind: { reset_on: [arrears.cleared] }
    service: { function: remind }
    cancel_on: [arrears.cleared, subscription.cancelled]
    writes: reminder.sent
    fails_as: reminder.failed

  - id: lapse
    when:
      sent: *sent
      unpaid: { match: invoice.overdue, if: sent >= 3, field: unpaid }
    wind: { reset_on: [arrears.cleared] }
    writes: subscription.lapsed
