package com.example.billing;

import dev.bowline.actors.Delivery;
import dev.bowline.core.Cause;
import dev.bowline.membrane.Answer;
import dev.bowline.membrane.Request;
import dev.bowline.spring.BowlineFunction;
import dev.bowline.spring.BowlineListener;
import java.time.LocalDate;
import java.util.List;
import java.util.concurrent.TimeoutException;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.stereotype.Service;
import org.springframework.transaction.annotation.Transactional;

/** What the programme calls, and what the application hears from it. Each may be called again for the same thing. */
@Service
class Billing {
    record Due(Plan plan, LocalDate invoice) {}

    record Charged(String reference) {}

    record Reminder(int number, List<LocalDate> unpaid) {}

    private final JdbcClient jdbc;
    private final Bank bank;
    private final Mailer mailer;

    Billing(JdbcClient jdbc, Bank bank, Mailer mailer) {
        this.jdbc = jdbc;
        this.bank = bank;
        this.mailer = mailer;
    }

    /** The programme takes an exception for a declined charge. Where money may have moved, the failure waits for a person. */
    @Transactional
    @BowlineFunction("charge")
    Object charge(Due due, Request request) {
        String key = request.idempotencyKey();
        var booked = jdbc.sql("SELECT reference FROM charge WHERE idempotency_key = ?").param(key).query(Charged.class).optional();
        if (booked.isPresent()) {
            return booked.get();
        }
        String reference;
        try {
            reference = bank.charge(key, due.plan().customer(), due.plan().amount());
        } catch (TimeoutException e) {
            return Answer.failed(Cause.TIMEOUT, e.getMessage());
        }
        jdbc.sql("INSERT INTO charge VALUES (?, ?, ?, ?)").params(key, request.key(), due.invoice(), reference).update();
        jdbc.sql("UPDATE subscription SET paid = paid + ? WHERE id = ?").params(due.plan().amount(), request.key()).update();
        return new Charged(reference);
    }

    @BowlineFunction("remind")
    String remind(Reminder reminder, Request request) {
        String text = "Reminder " + reminder.number() + ": please pay " + reminder.unpaid();
        mailer.send(request.key(), text);
        return text;
    }

    @BowlineListener(types = "subscription.lapsed", group = "lapses")
    void lapsed(Delivery delivery) {
        jdbc.sql("UPDATE subscription SET status = 'lapsed' WHERE id = ? AND status = 'active'").param(delivery.key()).update();
    }
}
