package dev.bowline.cluster.internal;

import com.typesafe.config.ConfigFactory;
import dev.bowline.actors.Intervention;
import dev.bowline.actors.Receipt;
import dev.bowline.actors.internal.Head;
import dev.bowline.actors.internal.Operation;
import dev.bowline.core.Emission;
import dev.bowline.core.Trace;
import dev.bowline.core.internal.log.Forward;
import dev.bowline.core.internal.log.Lineage;
import dev.bowline.core.internal.log.Submission;
import dev.bowline.core.json.Json;
import dev.bowline.core.json.JsonObject;
import dev.bowline.core.reading.Waiting;
import dev.bowline.fuzz.Target;
import java.io.NotSerializableException;
import java.time.Instant;
import java.util.List;
import java.util.stream.Stream;
import org.apache.pekko.actor.ExtendedActorSystem;
import org.apache.pekko.actor.typed.ActorSystem;
import org.apache.pekko.actor.typed.javadsl.Behaviors;

/** What crosses a cluster: frames, and the calls and results within. It is in this package to reach their readers. */
public final class ClusterTargets {
    public static final List<Target> ALL = List.of(
            new Target(
                    "frame",
                    NotSerializableException.class,
                    ClusterTargets::frame,
                    () -> calls().flatMap(call -> Frame.split(0, call, 1024, Node.SYSTEM.ignoreRef()).stream())
                            .map(frame -> Node.FRAMES.toBinary(frame))),
            Target.ofJson(
                    "wire", IllegalArgumentException.class, ClusterTargets::wire, () -> calls().map(Json.class::cast)));

    /** A local system, which opens no port. */
    private static final class Node {
        static final ActorSystem<Void> SYSTEM = ActorSystem.create(
                Behaviors.empty(), "fuzz", ConfigFactory.parseString("pekko { daemonic = on, loglevel = off }"));
        static final FrameSerializer FRAMES = new FrameSerializer((ExtendedActorSystem) SYSTEM.classicSystem());
    }

    private ClusterTargets() {}

    private static void frame(byte[] bytes) throws NotSerializableException {
        new Assembler().add(Node.FRAMES.fromBinary(bytes, Node.FRAMES.manifest(bytes)));
    }

    /** A call, with its result beside it. */
    private static void wire(Json message) {
        JsonObject call = message.asObject();
        Wire.result(Wire.operation(call), call.path("result"));
    }

    private static Stream<JsonObject> calls() {
        Receipt receipt = new Receipt(7, 1);
        Emission fact = Emission.fact("k", "order.placed", JsonObject.of("total", 5));
        return Stream.of(
                call(
                        batchOf(new Operation.Append(new Submission.Emissions(List.of(fact), "id", null))),
                        List.of(receipt)),
                call(
                        batchOf(new Operation.Intervene("id", new Intervention.Respond("k", "ship#1", Json.of(true)))),
                        List.of(receipt)),
                call(batchOf(new Operation.Intervene(null, new Intervention.Dismiss("k", 3))), List.of(receipt)),
                call(
                        new Operation.Deliver(
                                0, 1, List.of(new Forward(1, 1, 9, "j", fact, 5, new Lineage(9, 0, 0, 1), Trace.NONE))),
                        1),
                call(new Operation.ListWaiting(Waiting.Query.ALL), JsonObject.EMPTY),
                call(new Operation.ReadState("k"), JsonObject.EMPTY),
                call(new Operation.ListBookmarks(), List.of()),
                call(new Operation.AwaitHeadAfter(1), new Head(2, 9)));
    }

    private static Operation<?> batchOf(Operation.Write write) {
        return new Operation.WriteBatch("node", List.of(new Operation.Taken(Instant.EPOCH, write)));
    }

    private static JsonObject call(Operation<?> operation, Object result) {
        return Wire.write(operation).with("result", Wire.writeResult(result));
    }
}
