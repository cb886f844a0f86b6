package dev.bowline.examples.cluster;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import dev.bowline.actors.Health;
import dev.bowline.actors.Intervention;
import dev.bowline.actors.Machine;
import dev.bowline.actors.Receipt;
import dev.bowline.actors.Reply;
import dev.bowline.actors.SubmissionException;
import dev.bowline.core.Emission;
import dev.bowline.core.json.JsonObject;
import dev.bowline.core.reading.Entry;
import dev.bowline.core.reading.Reading;
import dev.bowline.membrane.Stages;
import io.micrometer.core.instrument.MeterRegistry;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletionStage;
import org.apache.pekko.stream.javadsl.Source;

/** How a node is reached. A real application would have HTTP here; this takes {@link Message}s on its standard input. */
final class FrontDesk {
    private static final Duration HEARTBEAT = Duration.ofMillis(200);

    private final Machine orders;
    private final MeterRegistry meters;
    private volatile boolean started;
    private volatile boolean ready;
    private volatile boolean standby;

    FrontDesk(Machine orders, MeterRegistry meters) {
        this.orders = orders;
        this.meters = meters;
    }

    static void say(Message message) {
        System.out.println(message.line());
    }

    /** Returns when the input ends. */
    void serve() throws IOException {
        orders.started().thenRun(() -> started = true);
        orders.termination()
                .whenComplete((done, failure) -> say(new Message.Ended(
                        failure == null
                                ? "it has stopped"
                                : "" + Stages.causeOf(failure).getMessage())));
        Source.tick(Duration.ZERO, HEARTBEAT, "health")
                .mapAsync(1, tick -> orders.health())
                .runForeach(this::note, orders.system());
        Source.tick(Duration.ZERO, HEARTBEAT, "status")
                .runForeach(
                        tick -> say(new Message.Status(started, ready, standby, partitionsHere())), orders.system());

        BufferedReader input = new BufferedReader(new InputStreamReader(System.in, UTF_8));
        for (String line = input.readLine(); line != null; line = input.readLine()) {
            Message message = Message.parse(line);
            if (message instanceof Message.Call call) {
                answer(call).exceptionally(failure -> excuse(call, failure)).thenAccept(FrontDesk::say);
            } else {
                report((Message.Report) message)
                        .exceptionally(failure -> new Message.Broke("its report failed: " + failure))
                        .thenAccept(FrontDesk::say);
            }
        }
    }

    private void note(Health health) {
        ready = health.ready();
        standby = health.logs().get(0).status() == Health.Status.STANDBY;
    }

    /** A log has gauges on the node that runs it. */
    private List<String> partitionsHere() {
        return meters.find("bowline.inbox.depth").gauges().stream()
                .map(gauge -> "" + gauge.getId().getTag("machine"))
                .sorted()
                .toList();
    }

    private CompletionStage<Message> answer(Message.Call call) {
        if (call instanceof Message.Emit emit) {
            Emission fact = Emission.fact(emit.key(), emit.factType(), emit.data());
            return orders.emit(emit.id(), List.of(fact)).thenApply(receipt -> receipted(call, receipt));
        } else if (call instanceof Message.Respond respond) {
            Intervention response = new Intervention.Respond(respond.key(), respond.uid(), respond.result());
            return orders.intervene(respond.id(), response).thenApply(receipt -> receipted(call, receipt));
        }
        return orders.state(call.key())
                .thenApply(state -> state.requests().stream()
                        .filter(request -> request.status() == Reading.Status.AWAITS_CALLER)
                        .<Message>map(request -> new Message.Found(call.id(), request.uid()))
                        .findFirst()
                        .orElse(new Message.NotNow(call.id())));
    }

    private Message receipted(Message.Call call, Receipt receipt) {
        return new Message.Receipted(call.id(), orders.partitionOf(call.key()).id(), receipt.firstOffset());
    }

    /** Only a refusal of the submission itself is final. */
    private static Message excuse(Message.Call call, Throwable failure) {
        return Stages.causeOf(failure) instanceof SubmissionException failed
                        && failed.reply() instanceof Reply.Refused refused
                        && !refused.machineEnded()
                ? new Message.Broke(call.id() + " was refused: " + refused.reason())
                : new Message.NotNow(call.id());
    }

    private CompletionStage<Message> report(Message.Report report) {
        Source<Message, ?> facts = Source.from(orders.partitions())
                .flatMapConcat(log -> log.backwards(Long.MAX_VALUE, null)
                        .filter(entry -> report.factTypes().stream().anyMatch(entry.tuple()::isFact))
                        .map(entry -> logged(log, entry)));
        Source<Message, ?> accounts = Source.from(report.customers())
                .mapAsync(
                        8,
                        key -> orders.state(key)
                                .thenApply(state -> new Message.Account(
                                        key, state.clews().getOrDefault("account", JsonObject.EMPTY))));
        return orders.quiescence()
                .thenCompose(done -> facts.concatLazy(accounts).runForeach(FrontDesk::say, orders.system()))
                .thenCompose(done -> orders.explain(null, 1))
                .thenApply(reading -> new Message.Reported(reading.finished()));
    }

    private static Message logged(Machine log, Entry entry) {
        return new Message.Logged(
                log.id(),
                entry.offset(),
                entry.time().toEpochMilli(),
                requireNonNullElse(entry.tuple().key(), ""),
                entry.tuple().fact().type(),
                entry.tuple().fact().data());
    }
}
