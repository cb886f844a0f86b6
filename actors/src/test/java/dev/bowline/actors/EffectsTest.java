package dev.bowline.actors;

import static dev.bowline.actors.Rig.SYSTEM;
import static dev.bowline.actors.Rig.await;
import static dev.bowline.actors.Rig.fact;
import static dev.bowline.actors.Rig.kill;
import static dev.bowline.actors.Rig.reply;
import static org.assertj.core.api.Assertions.assertThat;

import dev.bowline.config.Programme;
import dev.bowline.core.Emission;
import dev.bowline.core.Tuple;
import dev.bowline.membrane.Request;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.CyclicBarrier;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import org.junit.jupiter.api.Test;

/** How often the world is asked, and how often a submission is appended. */
class EffectsTest {
    private static final Programme CHARGE_THEN_APPROVE = Programme.parse("""
            pipeline: effects
            knots:
              - {id: placed, strategy: deterministic, wind: {collect: [{as: it, match: order}]}, condition: it != null}
              - {id: paid, strategy: deterministic, wind: {collect: [{as: it, match: charged}]}, condition: it != null}
            descriptors:
              - {id: charge, action: operator, on: placed, service: {instruction: charge, emit: {writes: charged}}}
              - {id: ask, action: operator, on: paid, service: {instruction: ok?, via: caller, emit: {writes: approved}}}
            """);

    private final Rig rig = new Rig();
    private final Clerk clerk = new Clerk();

    private Machine start(String... settings) {
        return rig.machine(CHARGE_THEN_APPROVE, settings).controller(clerk).start(SYSTEM);
    }

    @Test
    void anEffectRunsOnceThoughARestartComesBeforeAPersonsReply() throws InterruptedException {
        try (Machine machine = start()) {
            await(machine.emit(fact("a", "order")));
            clerk.next().finish("done");
            await(machine.quiescence());
            kill(machine);
        }
        try (Machine machine = start()) {
            await(machine.respond("a", "ask#1", "yes"));
            await(machine.quiescence());
        }
        assertThat(clerk.isIdle()).isTrue();
        assertThat(rig.facts("charged")).hasSize(1);
        assertThat(rig.facts("approved")).hasSize(1);
        assertThat(rig.facts("membrane.redelivered")).isEmpty();
    }

    @Test
    void anAnswerAfterItsTimeoutIsDropped() throws InterruptedException {
        try (Machine machine = start()) {
            await(machine.emit(fact("a", "order")));
            Clerk.Job late = clerk.next();
            rig.clock.advance(Duration.ofMinutes(1));
            await(machine.quiescence());
            late.finish("late");

            // This answer follows the late one through the same actors.
            await(machine.emit(fact("b", "order")));
            clerk.next().finish("prompt");
            await(machine.quiescence());
        }
        assertThat(rig.values("service.failed", "cause")).containsExactly("\"timeout\"");
        assertThat(rig.values("charged", "result")).containsExactly("\"prompt\"");
    }

    @Test
    void recoveryResendsWhatWasOpenButNotWhatArrivesDuringIt() throws InterruptedException {
        Request first;
        try (Machine machine = start()) {
            await(machine.emit(fact("old", "order")));
            first = clerk.next().request();
            kill(machine);
        }
        List<Request> sent = new ArrayList<>();
        Runnable resume = rig.disk.stall();
        try (Machine machine = start()) {
            CompletionStage<Receipt> early = machine.emit(fact("new", "order"));
            resume.run();
            await(early);
            for (int i = 0; i < 2; i++) {
                Clerk.Job job = clerk.next();
                sent.add(job.request());
                job.finish("done");
            }
            await(machine.quiescence());
        }
        assertThat(clerk.isIdle()).isTrue();
        assertThat(sent)
                .extracting(sending -> sending.key() + sending.attempt())
                .containsOnly("old2", "new1");
        assertThat(sent)
                .filteredOn(sending -> sending.idempotencyKey().equals(first.idempotencyKey()))
                .extracting(Request::key)
                .containsExactly("old");
        assertThat(rig.facts("membrane.redelivered")).extracting(Tuple::key).containsExactly("old");
    }

    @Test
    void anAtMostOnceRequestIsFailedAtARestartAndResentOnlyByHand() throws InterruptedException {
        String atMostOnce = "controllers.clerk.at-most-once = on";
        Request first;
        try (Machine machine = start(atMostOnce)) {
            await(machine.emit(fact("a", "order")));
            first = clerk.next().request();
            kill(machine);
        }
        try (Machine machine = start(atMostOnce)) {
            await(machine.quiescence());
            assertThat(clerk.isIdle()).isTrue();
            assertThat(rig.values("service.failed", "cause")).containsExactly("\"interrupted\"");

            await(machine.retry("a", "charge#1"));
            assertThat(clerk.next().request().idempotencyKey()).isEqualTo(first.idempotencyKey());
        }
    }

    @Test
    void sixteenThreadsThatSubmitOneIdGetOneAppend() throws Exception {
        ExecutorService threads = Executors.newFixedThreadPool(16);
        CyclicBarrier together = new CyclicBarrier(16);
        List<Receipt> receipts = new ArrayList<>();
        try (Machine machine = start()) {
            Callable<Receipt> submit = () -> {
                together.await();
                return await(machine.emit("once", List.of(fact("a", "note"))));
            };
            for (Future<Receipt> receipt : threads.invokeAll(Collections.nCopies(16, submit))) {
                receipts.add(receipt.get());
            }
        } finally {
            threads.shutdown();
        }
        assertThat(rig.facts("note")).hasSize(1);
        assertThat(receipts)
                .hasSize(16)
                .containsOnly(new Receipt(rig.facts("note").get(0).offset(), 1));
    }

    @Test
    void anIdIsRememberedAcrossRestartsUntilItLeavesTheWindow() {
        String window = "limits.submission-ids = 2";
        List<Emission> note = List.of(fact("a", "note"));
        Receipt first;
        try (Machine machine = start(window)) {
            first = await(machine.emit("1", note));
        }
        try (Machine machine = start(window)) {
            await(machine.emit("2", note));
            assertThat(await(machine.emit("1", note))).isEqualTo(first);
            assertThat(await(reply(machine.emit("1", List.of(fact("b", "note"))))))
                    .isEqualTo(new Reply.Refused("the id 1 was used at offset 4 for other content"));
            await(machine.emit("3", note));
        }
        try (Machine machine = start(window)) {
            assertThat(await(machine.emit("1", note))).isEqualTo(new Receipt(first.firstOffset() + 3, 1));
        }
    }

    @Test
    void ofAnAtMostOnceBacklogOnlyWhatWasSentIsInterrupted() throws InterruptedException {
        String[] careful = {"controllers.clerk.at-most-once = on", "controllers.clerk.in-flight-max = 1"};
        try (Machine machine = start(careful)) {
            await(machine.emit(fact("a", "order"), fact("b", "order"), fact("c", "order")));
            clerk.next();
            kill(machine);
        }

        try (Machine machine = start(careful)) {
            for (String key : List.of("b", "c")) {
                Clerk.Job job = clerk.next();
                assertThat(job.request())
                        .extracting(Request::key, Request::attempt)
                        .containsExactly(key, 1);
                job.finish("done");
            }
            await(machine.quiescence());
        }

        assertThat(rig.facts("service.failed")).extracting(Tuple::key).containsExactly("a");
    }

    @Test
    void whatWasOpenBeforeAControllerBecameAtMostOnceMayHaveBeenSent() throws InterruptedException {
        try (Machine machine = start()) {
            await(machine.emit(fact("a", "order")));
            clerk.next();
            kill(machine);
        }
        try (Machine machine = start("controllers.clerk.at-most-once = on")) {
            await(machine.quiescence());
        }

        assertThat(clerk.isIdle()).isTrue();
        assertThat(rig.values("service.failed", "cause")).containsExactly("\"interrupted\"");
    }

    @Test
    void anAnswerKeepsItsPlaceAmongFacts() {
        try (Machine machine = start()) {
            await(machine.emit(fact("a", "charged")));
            CompletionStage<Receipt> answer = machine.respond("a", "ask#1", "yes");
            Receipt later = await(machine.emit(fact("a", "note")));

            assertThat(await(answer).firstOffset()).isLessThan(later.firstOffset());
        }
    }
}
