package dev.bowline.examples.cluster;

import com.typesafe.config.ConfigFactory;
import dev.bowline.actors.Bowline;
import dev.bowline.actors.Machine;
import dev.bowline.config.Programme;
import dev.bowline.membrane.Request;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import java.io.File;
import java.io.IOException;
import java.math.BigDecimal;
import java.nio.file.Path;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.TimeUnit;

/** The application: the orders example and its two functions. Only its settings make it one of a cluster, or a standby. */
public final class Node {
    /** The depot and the bank take this long to answer, so a strike finds requests open. */
    private static final int EFFECT_MILLIS = 100;

    record Money(BigDecimal amount) {}

    record Parcel(Money order) {}

    private Node() {}

    /** The one argument is the file of settings. */
    public static void main(String[] arguments) throws IOException {
        MeterRegistry meters = new SimpleMeterRegistry();
        Machine orders = Bowline.machine("orders")
                .programme(Programme.load(Path.of("examples/orders/pipeline.yaml")))
                .function("ship", Parcel.class, (parcel, request) -> callOut(parcel.order(), request))
                .function("refund", Money.class, Node::callOut)
                .settings(ConfigFactory.parseFile(new File(arguments[0])))
                .metrics(meters)
                .start();
        new FrontDesk(orders, meters).serve();
        Runtime.getRuntime().halt(0);
    }

    /** The trial stands in for the depot and the bank, and keeps every call for the audit. */
    private static CompletionStage<Object> callOut(Money money, Request request) {
        FrontDesk.say(new Message.Effect(
                request.asker(), Objects.requireNonNull(request.key()), money.amount(), request.idempotencyKey()));
        return new CompletableFuture<>().completeOnTimeout(Map.of("done", true), EFFECT_MILLIS, TimeUnit.MILLISECONDS);
    }
}
