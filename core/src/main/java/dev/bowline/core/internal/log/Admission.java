package dev.bowline.core.internal.log;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.bowline.core.Bookmark;
import dev.bowline.core.Emission;
import dev.bowline.core.Fact;
import dev.bowline.core.Kind;
import dev.bowline.core.Strategies;
import dev.bowline.core.internal.FactTypes;
import dev.bowline.core.internal.Limits;
import dev.bowline.core.internal.Reasons;
import dev.bowline.core.internal.definition.Definition;
import dev.bowline.core.json.JsonObject;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * The checks of a caller's submission that need no state, all made before any of it is wound.
 *
 * @param inputs says why the programme's declared inputs do not take a fact, if they do not
 */
public record Admission(Limits limits, Strategies strategies, Function<Fact, Optional<String>> inputs) {
    public static final int ID_LENGTH_MAX = 256;
    /** How the bookmark sources and submission ids start that a machine makes for itself. */
    public static final String OWN = "bowline:";

    /** The source of the bookmark by which a start claims its journal. Its {@code release} is the rank of the programme in force. */
    public static final String CLAIMS = OWN + "writer";

    private static final int BOOKMARK_BYTES_MAX = 16 * 1024;

    /** Why this cannot be a submission id, if it cannot. */
    public static Optional<String> problemWithId(@Nullable String id) {
        return id == null
                        || (!id.isEmpty()
                                && id.length() <= ID_LENGTH_MAX
                                && Reasons.of(id).equals(id))
                ? Optional.empty()
                : Optional.of("a submission id must be text of 1 to " + ID_LENGTH_MAX + " characters");
    }

    /** Why it is refused, if it is. */
    public Optional<String> problemWith(Submission.Emissions submission) {
        Bookmark bookmark = submission.bookmark();
        Optional<String> ofId = problemWithId(submission.id());
        if (ofId.isPresent()) {
            return ofId;
        } else if (bookmark != null && bookmark.source().startsWith(OWN)) {
            return Optional.of("only the machine may use a bookmark whose source starts with " + OWN);
        } else if (bookmark != null && !fits(bookmark)) {
            return Optional.of(
                    "a bookmark must be well-formed text and JSON of at most " + BOOKMARK_BYTES_MAX + " bytes");
        }
        return problemWith(submission.emissions());
    }

    /** Why these are refused from a feed, which carries only facts, if they are. */
    public Optional<String> problemWithFacts(List<Emission> emissions) {
        for (Emission emission : emissions) {
            if (emission.kind() != Kind.FACT) {
                return Optional.of("a feed carries only facts");
            }
        }
        return problemWith(emissions);
    }

    private Optional<String> problemWith(List<Emission> emissions) {
        Optional<String> problem = limits.exceededBy(emissions);
        for (int i = 0; problem.isEmpty() && i < emissions.size(); i++) {
            problem = problemWith(emissions.get(i));
            if (problem.isPresent() && emissions.size() > 1) {
                return Optional.of("emission " + i + ": " + problem.get());
            }
        }
        return problem;
    }

    private boolean fits(Bookmark bookmark) {
        return bookmark.place().weight() + bookmark.source().length() <= BOOKMARK_BYTES_MAX
                && bookmark.place().depth() <= limits.payloadDepth()
                && UTF_8.newEncoder().canEncode(bookmark.source());
    }

    private Optional<String> problemWith(Emission emission) {
        return switch (emission.kind()) {
            case KNOT_READY -> Optional.of("only the machine may write sys.knot.ready");
            case KNOT_DEFINED, DESCRIPTOR_DEFINED -> Definition.problemWith(emission, strategies);
            case FACT -> problemWithFact(emission.payload()).or(() -> inputs.apply(emission.fact()));
        };
    }

    private static Optional<String> problemWithFact(JsonObject payload) {
        String type = payload.text("factType");
        if (type == null || type.isEmpty() || !(payload.get("data") instanceof JsonObject) || payload.size() != 2) {
            return Optional.of("a fact has a factType that is not empty, an object as its data, and nothing else");
        }
        if (type.length() > Limits.KEY_LENGTH_MAX) {
            return Optional.of("a factType may have " + Limits.KEY_LENGTH_MAX + " characters at most");
        }
        return FactTypes.isReserved(type) ? Optional.of("only the machine may write " + type) : Optional.empty();
    }
}
