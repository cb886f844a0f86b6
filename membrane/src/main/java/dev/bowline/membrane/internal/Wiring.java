package dev.bowline.membrane.internal;

import dev.bowline.core.internal.Limits;
import dev.bowline.core.internal.log.Submission;
import dev.bowline.core.json.JsonObject;
import dev.bowline.membrane.AlarmClock;
import dev.bowline.membrane.Tracing;
import io.micrometer.core.instrument.MeterRegistry;
import java.util.List;
import java.util.concurrent.CompletionStage;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.random.RandomGenerator;

/**
 * What the membrane's actors need from their machine.
 *
 * @param clock for timeouts and backoff; it never goes back
 * @param random thread-safe; it spreads retries out
 * @param inbox takes submissions, from any thread, and never refuses one for being full
 * @param reader reads requests' data back from the journal
 * @param chainDepthMax how many requests may follow from one another's answers
 * @param lockstep whether requests go out one at a time, oldest first
 */
public record Wiring(
        String machineId,
        AlarmClock clock,
        RandomGenerator random,
        MeterRegistry meters,
        Tracing tracing,
        Consumer<List<Submission>> inbox,
        Function<ReadBack, CompletionStage<List<JsonObject>>> reader,
        BlobWaits blobWaits,
        Drafts drafts,
        Limits limits,
        int chainDepthMax,
        boolean lockstep) {}
