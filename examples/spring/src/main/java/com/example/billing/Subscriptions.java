package com.example.billing;

import static java.util.concurrent.TimeUnit.SECONDS;
import static org.springframework.http.HttpStatus.ACCEPTED;
import static org.springframework.http.HttpStatus.BAD_REQUEST;
import static org.springframework.http.HttpStatus.CONFLICT;
import static org.springframework.http.HttpStatus.NOT_FOUND;

import dev.bowline.actors.Machine;
import dev.bowline.core.Emission;
import dev.bowline.core.reading.KeyState;
import dev.bowline.core.reading.Reading;
import dev.bowline.core.reading.Waiting;
import dev.bowline.spring.TransactionalOutbox;
import java.math.BigDecimal;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletionStage;
import org.springframework.dao.DuplicateKeyException;
import org.springframework.http.ProblemDetail;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.transaction.annotation.Transactional;
import org.springframework.web.bind.annotation.DeleteMapping;
import org.springframework.web.bind.annotation.ExceptionHandler;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.PutMapping;
import org.springframework.web.bind.annotation.RequestBody;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.bind.annotation.ResponseStatus;
import org.springframework.web.bind.annotation.RestController;
import org.springframework.web.server.ResponseStatusException;

/** The REST endpoints. A subscription's id is its key in the machine. */
@RestController
class Subscriptions {
    private static final String ONE = "/subscriptions/{id:[\\w-]{1,100}}";

    record Row(String status, BigDecimal paid) {}

    record State(String status, BigDecimal paid, Instant nextCharge, List<String> underWay, List<String> failures) {}

    record Stuck(String id, Instant since, String reason, String cursor) {}

    private final JdbcClient jdbc;
    private final TransactionalOutbox outbox;
    private final Machine billing;

    Subscriptions(JdbcClient jdbc, TransactionalOutbox outbox, Machine billing) {
        this.jdbc = jdbc;
        this.outbox = outbox;
        this.billing = billing;
    }

    /** If the programme's schema refuses the plan, {@code emit} throws, and the row is rolled back. */
    @Transactional
    @PutMapping(ONE)
    @ResponseStatus(ACCEPTED)
    void subscribe(@PathVariable String id, @RequestBody Plan plan) {
        jdbc.sql("INSERT INTO subscription VALUES (?, 'active', 0)").param(id).update();
        outbox.emit(Emission.fact(id, "subscription.started", plan));
    }

    @Transactional
    @DeleteMapping(ONE)
    @ResponseStatus(ACCEPTED)
    void cancel(@PathVariable String id) {
        if (jdbc.sql("UPDATE subscription SET status = 'cancelled' WHERE id = ? AND status = 'active'").param(id).update() == 0) {
            throw new ResponseStatusException(NOT_FOUND, "there is no active subscription " + id);
        }
        outbox.emit(Emission.fact(id, "subscription.cancelled", Map.of()));
    }

    /** The flush lets a caller read what it has just written. */
    @GetMapping(ONE)
    State state(@PathVariable String id) {
        await(outbox.current().flush());
        KeyState state = await(billing.state(id));
        Row row = jdbc.sql("SELECT status, paid FROM subscription WHERE id = ?")
                .param(id)
                .query(Row.class)
                .optional()
                .orElseThrow(() -> new ResponseStatusException(NOT_FOUND, "there is no subscription " + id));
        Instant nextCharge = state.timers().stream()
                .filter(timer -> timer.knotId().equals("renew"))
                .map(KeyState.Timer::due)
                .findAny()
                .orElse(null);
        return new State(
                row.status(),
                row.paid(),
                nextCharge,
                state.requests().stream().map(Reading.Unanswered::uid).toList(),
                state.failures().stream().map(Reading.Failure::reason).toList());
    }

    /** The oldest hundred failures that wait for a person, or those after a cursor. */
    @GetMapping("/stuck")
    List<Stuck> stuck(@RequestParam(required = false) String after) {
        return await(billing.waiting(Waiting.Query.ALL.kind(Waiting.Kind.FAILURE).after(after))).items().stream()
                .map(item -> new Stuck(item.key(), item.since(), ((Reading.Failure) item.detail()).reason(), item.cursor()))
                .toList();
    }

    @ExceptionHandler
    ProblemDetail refused(IllegalArgumentException problem) {
        return ProblemDetail.forStatusAndDetail(BAD_REQUEST, problem.getMessage());
    }

    @ExceptionHandler(DuplicateKeyException.class)
    ProblemDetail taken() {
        return ProblemDetail.forStatusAndDetail(CONFLICT, "that id is taken");
    }

    private static <T> T await(CompletionStage<T> stage) {
        return stage.toCompletableFuture().orTimeout(30, SECONDS).join();
    }
}
