package dev.bowline.cluster.internal;

import static java.util.Objects.requireNonNull;

import dev.bowline.actors.MachineException;
import dev.bowline.actors.internal.Failures;
import dev.bowline.core.DamagedJournalException;
import dev.bowline.core.internal.Reasons;
import dev.bowline.core.json.Json;
import dev.bowline.core.json.JsonObject;
import org.jspecify.annotations.Nullable;

/** What a partition says of a call. */
sealed interface Verdict {
    record Done(Json value) implements Verdict {}

    /** It has the call, and has not finished it. */
    record Working() implements Verdict {}

    /** It does not have the call, and now has this {@linkplain Call#life life}. */
    record Lacking(String life) implements Verdict {}

    /** The operation is at fault, as a cursor that no page gave is. */
    record Invalid(String reason) implements Verdict {}

    /** It could not do the call. Whether it is worth sending again depends on the problem. */
    record Failed(MachineException.Problem problem, String reason) implements Verdict {
        /** Whether the partition is expected to come back by itself, here or on another node. */
        boolean mayPass() {
            return problem == MachineException.Problem.FAILED
                    || problem == MachineException.Problem.FENCED
                    || problem == MachineException.Problem.STOPPED;
        }
    }

    /** For the way that an operation's stage has ended. */
    static Verdict on(@Nullable Json value, @Nullable Throwable thrown) {
        if (thrown == null) {
            return new Done(requireNonNull(value));
        }
        return Failures.rootOf(thrown) instanceof IllegalArgumentException
                ? new Invalid(of(thrown).reason())
                : of(thrown);
    }

    static Failed of(Throwable thrown) {
        Throwable problem = Failures.rootOf(thrown);
        String reason = Reasons.of(Failures.describe(problem));
        if (problem instanceof DamagedJournalException) {
            return new Failed(MachineException.Problem.DAMAGED, reason);
        }
        return new Failed(
                problem instanceof MachineException known ? known.problem() : MachineException.Problem.FAILED, reason);
    }

    default JsonObject toJson(long call) {
        if (this instanceof Done done) {
            return JsonObject.of("call", call, "value", done.value());
        } else if (this instanceof Lacking lacking) {
            return JsonObject.of("call", call, "life", lacking.life());
        } else if (this instanceof Invalid invalid) {
            return JsonObject.of("call", call, "invalid", invalid.reason());
        } else if (this instanceof Failed failed) {
            return JsonObject.of("call", call, "problem", failed.problem().name())
                    .with("reason", failed.reason());
        }
        return JsonObject.of("call", call);
    }

    static Verdict fromJson(JsonObject json) {
        if (json.has("value")) {
            return new Done(json.path("value"));
        } else if (json.has("life")) {
            return new Lacking(json.path("life").asString());
        } else if (json.has("invalid")) {
            return new Invalid(json.path("invalid").asString());
        }
        return json.has("problem")
                ? new Failed(
                        MachineException.Problem.valueOf(json.path("problem").asString()),
                        json.path("reason").asString())
                : new Working();
    }
}
