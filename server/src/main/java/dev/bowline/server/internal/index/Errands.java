package dev.bowline.server.internal.index;

import static java.util.Objects.requireNonNullElse;

import dev.bowline.core.Kind;
import dev.bowline.core.Tuple;
import dev.bowline.core.internal.FactTypes;
import dev.bowline.core.internal.log.Change;
import dev.bowline.core.internal.log.CommitStamp;
import dev.bowline.core.internal.log.Ledger;
import dev.bowline.core.internal.log.OpenRequest;
import dev.bowline.core.internal.processor.Halt;
import dev.bowline.core.json.JsonNumber;
import dev.bowline.core.json.JsonObject;
import java.time.Instant;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** Follows requests, timers, failures and pictures, writes their spans, and joins each answer to what it answers. */
final class Errands {
    private static final int ASKED_MAX = 100_000;
    private static final CommitStamp NO_ORIGIN = new CommitStamp(0, Instant.EPOCH, new UUID(0, 0), false);
    private static final Part NO_PART = new Part(true, "");
    private static final Set<String> DRAWN = Set.of("png", "grid", "matrix", "points");

    private record Asking(@Nullable String key, String uid, boolean byKnot) {}

    private final Spans spans;
    private final Ledger ledger = new Ledger();
    private final Interner<Part> parts = new Interner<>();

    /** The offsets of the latest requests and timers, for what mentions one after it has ended. */
    private final Map<Asking, Long> asked = new LinkedHashMap<>();

    Errands(Spans spans) {
        this.spans = spans;
    }

    /** Takes the next tuple, and gives the request or timer that it answers or is about. */
    @Nullable
    Link accept(Tuple tuple, @Nullable String key) {
        ledger.read(tuple, NO_ORIGIN, change -> track(change, tuple, key));
        ledger.endWave();
        JsonObject fields = tuple.kind() == Kind.FACT ? tuple.fact().data() : tuple.payload();
        if (tuple.kind() == Kind.FACT) {
            note(tuple.fact().type(), fields, key, tuple.offset());
        }
        Long cause = causeOf(tuple, fields);
        return cause == null || cause == tuple.offset() ? null : Link.plus(null, cause, null);
    }

    private @Nullable Long causeOf(Tuple tuple, JsonObject fields) {
        String uid = fields.has("emittedBy") ? fields.text("emittedBy") : fields.text("uid");
        if (Halt.from(tuple).isPresent()) {
            return Halt.from(tuple).getAsLong();
        } else if (tuple.isFact(FactTypes.REDELIVERED) || tuple.isFact(FactTypes.RETRY)) {
            return fields.get("request") instanceof JsonNumber request && request.isLong() ? request.asLong() : null;
        }
        String lane = fields.has("requestKey") ? fields.text("requestKey") : tuple.key();
        return uid == null ? null : asked.get(new Asking(lane, uid, fields.has("knotId") && !fields.has("emittedBy")));
    }

    private void track(Change change, Tuple tuple, @Nullable String key) {
        if (change instanceof Change.Closed closed) {
            OpenRequest request = closed.request();
            Part part = new Part(request.isInference(), request.asker());
            Span span = spans.end(place(Span.Sort.REQUEST, part, request.key(), request.offset()), tuple.offset());
            remember(new Asking(request.key(), request.uid(), part.knot()), request.offset());
            if (span != null && (tuple.isFact(FactTypes.SERVICE_FAILED) || tuple.isFact(FactTypes.INFERENCE_FAILED))) {
                fail(
                        part,
                        key,
                        request.offset(),
                        span.detail,
                        tuple.fact().type(),
                        tuple.fact().data(),
                        tuple.offset());
            } else if (tuple.kind() == Kind.FACT) {
                notePictures(part, key, tuple);
            }
        } else if (change instanceof Change.TimerSet set) {
            JsonObject detail = JsonObject.of("after", tuple.fact().data().path("after"));
            String uid = set.timer().handle().uid();
            spans.begin(
                    place(Span.Sort.TIMER, new Part(true, set.timer().knotId()), key, uid), detail, tuple.offset(), 0);
        } else if (change instanceof Change.TimerEnded ended) {
            String uid = ended.handle().uid();
            Part knot = requireNonNullElse(Part.namedIn(tuple.fact().data()), NO_PART);
            Span span = spans.end(place(Span.Sort.TIMER, knot, key, uid), tuple.offset());
            if (span != null) {
                remember(new Asking(key, uid, true), span.from);
            }
        }
    }

    private void note(String type, JsonObject data, @Nullable String key, long offset) {
        Part part = requireNonNullElse(Part.namedIn(data), NO_PART);
        String uid = String.valueOf(data.text("uid"));
        switch (type) {
            case FactTypes.SERVICE_REQUEST, FactTypes.INFERENCE_REQUEST -> {
                JsonObject detail = JsonObject.builder()
                        .put("uid", uid)
                        .put("request", offset)
                        .putIfPresent("via", data.get("via"))
                        .build();
                spans.begin(place(Span.Sort.REQUEST, part, key, offset), detail, offset, 0);
                remember(new Asking(key, uid, part.knot()), offset);
            }
            case FactTypes.KNOT_FAILED, FactTypes.WAVE_HALTED ->
                fail(part, key, offset, JsonObject.EMPTY, type, data, offset);
            case FactTypes.RETRY -> {
                if (data.get("request") instanceof JsonNumber request && request.isLong()) {
                    Part asker = new Part(data.has("knotId"), uid.substring(0, Math.max(0, uid.lastIndexOf('#'))));
                    Span failure = spans.end(place(Span.Sort.FAILURE, asker, key, request.asLong()), offset);
                    if (failure != null) {
                        JsonObject detail = failure.detail.without("factType").without("reason");
                        spans.begin(place(Span.Sort.REQUEST, asker, key, request.asLong()), detail, offset, 0);
                    }
                }
            }
            default -> {}
        }
    }

    private void fail(
            Part part,
            @Nullable String key,
            long which,
            JsonObject request,
            String type,
            JsonObject data,
            long offset) {
        JsonObject detail = request.with("factType", type).with("reason", data.path("reason"));
        spans.begin(place(Span.Sort.FAILURE, part, key, which), detail, offset, 0);
    }

    private void notePictures(Part part, @Nullable String key, Tuple answer) {
        if (answer.fact().data().path("result") instanceof JsonObject result) {
            result.forEach((name, value) -> {
                if (value instanceof JsonObject blob
                        && blob.has("blob")
                        && DRAWN.contains(String.valueOf(blob.text("kind")))) {
                    spans.begin(place(Span.Sort.PICTURE, part, key, name), blob.with("name", name), answer.offset(), 0);
                }
            });
        }
    }

    private Span.Place place(Span.Sort sort, Part part, @Nullable String key, Object which) {
        return new Span.Place(sort, parts.of(part), key, which);
    }

    private void remember(Asking asking, long offset) {
        asked.remove(asking);
        asked.put(asking, offset);
        if (asked.size() > ASKED_MAX) {
            asked.remove(asked.keySet().iterator().next());
        }
    }
}
