package com.example.tickets;

import dev.bowline.actors.Bowline;
import dev.bowline.actors.Machine;
import dev.bowline.actors.MachineBuilder;
import dev.bowline.actors.Receipt;
import dev.bowline.config.Programme;
import dev.bowline.core.Emission;
import dev.bowline.core.Fact;
import dev.bowline.membrane.Controller;
import java.math.BigDecimal;
import java.time.Duration;
import java.time.LocalDate;
import java.util.List;
import java.util.concurrent.CompletionStage;

/** Holds a seat for a quarter of an hour, and issues one ticket when it is paid for. The key is the booking's id. */
public final class BoxOffice {
    public record Hold(String seat, LocalDate night, BigDecimal price) {}

    public record Payment(BigDecimal amount) {}

    /** The slots of the bind {@code issue}, which are what its function is given. */
    public record Sale(Hold hold, BigDecimal paid) {}

    public record Ticket(String code, String seat, LocalDate night) {}

    /** It warns that nothing handles a failure of {@code issue}. That is left to {@link #payRest}, and to a person. */
    static final Programme PROGRAMME = Programme.builder("box-office")
            .bind("issue", bind -> bind
                    .when("hold", "seat.held")
                    .when("paid", "payment.received", rule -> rule.sum("amount"))
                    .condition("hold != null && paid >= hold.price")
                    .timeout(Duration.ofMinutes(15))
                    .once()
                    .function("issue")
                    .writes("ticket.issued"))
            .closesOn("ticket.issued")
            .build();

    private final Machine machine;

    public BoxOffice(Machine machine) {
        this.machine = machine;
    }

    /** The machine, for the application or a test to start. */
    public static MachineBuilder machine(Controller issue) {
        return Bowline.machine("box-office").programme(PROGRAMME).controller(issue);
    }

    /** Completes when the hold is durable. */
    public CompletionStage<Receipt> hold(String booking, Hold hold) {
        return machine.emit("hold/" + booking, List.of(Emission.fact(booking, "seat.held", hold)));
    }

    /** Pays a part of the price. A payment that is sent twice under one id counts once. */
    public CompletionStage<Receipt> payPart(String booking, String paymentId, Payment payment) {
        return machine.emit("pay/" + paymentId, List.of(Emission.fact(booking, "payment.received", payment)));
    }

    /** Pays the rest, and completes with the ticket. */
    public CompletionStage<Ticket> payRest(String booking, String paymentId, Payment payment) {
        Emission paid = Emission.fact(booking, "payment.received", payment);
        return machine.emitAndAwait("pay/" + paymentId, paid, Duration.ofSeconds(30), "ticket.issued", "service.failed")
                .thenApply(BoxOffice::ticketIn);
    }

    private static Ticket ticketIn(Fact outcome) {
        if (outcome.type().equals("service.failed")) {
            throw new IllegalStateException("no ticket: " + outcome.data().text("reason"));
        }
        return outcome.result(Ticket.class);
    }
}
