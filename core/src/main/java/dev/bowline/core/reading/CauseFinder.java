package dev.bowline.core.reading;

import static java.util.Objects.requireNonNull;

import dev.bowline.core.Emission;
import dev.bowline.core.Kind;
import dev.bowline.core.Strategies;
import dev.bowline.core.Tuple;
import dev.bowline.core.internal.FactTypes;
import dev.bowline.core.internal.log.Follower;
import dev.bowline.core.internal.processor.ActiveDefinition;
import dev.bowline.core.internal.processor.CorrelationId;
import dev.bowline.core.internal.processor.Effects;
import dev.bowline.core.internal.processor.Halt;
import dev.bowline.core.internal.processor.OperatorBind;
import dev.bowline.core.internal.processor.Processor;
import dev.bowline.core.json.Json;
import dev.bowline.core.json.JsonObject;
import dev.bowline.core.json.JsonString;
import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.BiConsumer;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Finds why a tuple is on the log. Answers are joined to requests by key and uid, and everything else is found by
 * replay; being next to a tuple is never taken as a cause. Give it the log from offset 0, at least up to the tuple.
 */
public final class CauseFinder {
    /** A tuple in a chain of causes, with the offsets of the tuples that led directly to it: none if it was submitted. */
    public record Step(Tuple tuple, String label, List<Long> causes) {}

    private static final class Node {
        final Tuple tuple;
        final @Nullable Link causes;

        Node(Tuple tuple, @Nullable Link causes) {
            this.tuple = tuple;
            this.causes = causes;
        }
    }

    /** A list of nodes, newest first. A clew that is never reset shares it with each readiness. */
    private static final class Link {
        final Node node;
        final @Nullable Link rest;

        Link(Node node, @Nullable Link rest) {
            this.node = node;
            this.rest = rest;
        }
    }

    /** A clew or barrier. A bind is named by its id and what it waits for, since a barrier outlives a redefinition. */
    private record Place(Object owner, @Nullable String key) {
        static Place of(ActiveDefinition member, @Nullable String key) {
            return new Place(
                    member instanceof OperatorBind bind
                            ? Arrays.asList(bind.id(), bind.definition().key(), bind.emittedBy(), bind.demands())
                            : member,
                    key);
        }
    }

    /** A request or timer. A knot and a bind may share an id, and so a uid. */
    private record Asking(CorrelationId handle, boolean byKnot) {}

    private final long target;
    private final Follower<Link> follower;
    private final Map<Long, Node> unprocessed = new HashMap<>();
    private final Map<Place, Link> gathered = new HashMap<>();

    /** The last request or timer with each key and uid. */
    private final Map<Asking, Node> asked = new HashMap<>();

    /** By key and knot id, the causes of readiness that replay gave and the log lacks. */
    private final Map<CorrelationId, Link> unannounced = new HashMap<>();

    private @Nullable Node found;

    public CauseFinder(Strategies strategies, long offset) {
        this.target = offset;
        this.follower = new Follower<>(new Processor(strategies), new Observer());
    }

    public void accept(Tuple tuple) {
        if (tuple.offset() > target) {
            return;
        }
        Follower.Match<Link> match = follower.follow(tuple);
        Link causes = match.note().isPresent() ? match.note().get() : correlated(tuple);
        if (match.source() == Follower.Source.DIVERGED && causes != null) {
            causes = withUnannounced(tuple, causes);
        }
        Node node = new Node(tuple, causes);
        unprocessed.put(tuple.offset(), node);
        if (tuple.isFact(FactTypes.SERVICE_REQUEST)
                || tuple.isFact(FactTypes.INFERENCE_REQUEST)
                || tuple.isFact(FactTypes.TIMER_SET)) {
            JsonObject data = tuple.fact().data();
            asked.put(
                    new Asking(
                            new CorrelationId(tuple.key(), String.valueOf(data.text("uid"))),
                            !tuple.isFact(FactTypes.SERVICE_REQUEST)),
                    node);
        }
        found = tuple.offset() == target ? node : null;
    }

    /** Another integrator may need several facts where ours was ready after each; then all of them are causes. */
    private Link withUnannounced(Tuple ready, Link causes) {
        CorrelationId clew =
                new CorrelationId(ready.key(), String.valueOf(ready.payload().text("knotId")));
        return join(unannounced.remove(clew), causes);
    }

    private static Link join(@Nullable Link some, Link others) {
        Link all = others;
        for (Link link = some; link != null; link = link.rest) {
            all = new Link(link.node, all);
        }
        return all;
    }

    private @Nullable Link correlated(Tuple tuple) {
        OptionalLong haltedFrom = Halt.from(tuple);
        JsonObject fields = tuple.kind() == Kind.FACT ? tuple.fact().data() : tuple.payload();
        String uid = fields.has("emittedBy") ? fields.text("emittedBy") : fields.text("uid");
        Node cause = null;
        if (haltedFrom.isPresent()) {
            cause = unprocessed.get(haltedFrom.getAsLong());
        } else if (uid != null) {
            CorrelationId handle =
                    new CorrelationId(fields.has("requestKey") ? fields.text("requestKey") : tuple.key(), uid);
            cause = tuple.isFact(FactTypes.REDELIVERED)
                    ? resent(handle, fields)
                    : asked.get(new Asking(handle, fields.has("knotId") && !fields.has("emittedBy")));
        }
        return cause == null ? null : new Link(cause, null);
    }

    /** A resend names no knot or bind, but it does give its request's offset. */
    private @Nullable Node resent(CorrelationId handle, JsonObject resend) {
        Node inference = asked.get(new Asking(handle, true));
        return inference != null && Json.of(inference.tuple.offset()).equals(resend.get("request"))
                ? inference
                : asked.get(new Asking(handle, false));
    }

    /** The tuple and all that led to it, in log order. It is an {@link IllegalArgumentException} if the log is shorter. */
    public List<Step> chain() {
        if (found == null) {
            throw new IllegalArgumentException("the log has no offset " + target);
        }
        Map<Long, Step> steps = new TreeMap<>();
        Deque<Node> unvisited = new ArrayDeque<>(List.of(found));
        while (!unvisited.isEmpty()) {
            Node node = unvisited.pop();
            if (!steps.containsKey(node.tuple.offset())) {
                Set<Long> causes = new TreeSet<>();
                for (Link link = node.causes; link != null; link = link.rest) {
                    causes.add(link.node.tuple.offset());
                    unvisited.push(link.node);
                }
                steps.put(
                        node.tuple.offset(),
                        new Step(node.tuple, Labels.of(node.tuple.emission()), List.copyOf(causes)));
            }
        }
        return List.copyOf(steps.values());
    }

    private final class Observer implements Follower.Listener<Link> {
        @Override
        public Effects effectsOf(Tuple tuple, BiConsumer<Emission, Link> expect) {
            Node node = requireNonNull(unprocessed.remove(tuple.offset()));
            return new Effects() {
                @Override
                public void emit(@Nullable ActiveDefinition by, Emission emission) {
                    expect.accept(
                            emission, new Link(node, by == null ? null : gathered.get(Place.of(by, tuple.key()))));
                }

                @Override
                public void gathered(ActiveDefinition member, Tuple unused) {
                    Place place = Place.of(member, tuple.key());
                    Link before = gathered.get(place);
                    gathered.put(
                            place,
                            new Link(
                                    node,
                                    member instanceof OperatorBind
                                            ? keep(before, knot -> !knot.equals(knotOf(node)))
                                            : before));
                }

                @Override
                public void cleared(ActiveDefinition member, @Nullable String key) {
                    gathered.compute(
                            Place.of(member, key),
                            (place, link) -> member instanceof OperatorBind bind
                                    ? keep(
                                            link,
                                            knot -> bind.demands().stream()
                                                    .anyMatch(demand -> demand.standing()
                                                            && demand.knot().equals(knot)))
                                    : null);
                }
            };
        }

        @Override
        public void missing(Emission emission, Link causes) {
            if (emission.payload().get("knotId") instanceof JsonString knotId) {
                unannounced.merge(
                        new CorrelationId(emission.key(), knotId.value()),
                        causes,
                        (earlier, later) -> join(later, earlier));
            }
        }

        /** The readiness in a barrier whose knots pass the test. */
        private @Nullable Link keep(@Nullable Link barrier, Predicate<String> knots) {
            Link kept = null;
            for (Link link = barrier; link != null; link = link.rest) {
                kept = knots.test(knotOf(link.node)) ? new Link(link.node, kept) : kept;
            }
            return kept;
        }

        private String knotOf(Node ready) {
            return String.valueOf(ready.tuple.payload().text("knotId"));
        }
    }
}
