package dev.bowline.actors.internal;

import dev.bowline.actors.Receipt;
import dev.bowline.actors.Reply;
import dev.bowline.actors.SubmissionException;
import dev.bowline.core.Emission;
import dev.bowline.core.Trace;
import dev.bowline.core.internal.log.Submission;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletionStage;
import java.util.function.Function;
import java.util.function.Supplier;
import org.apache.pekko.NotUsed;
import org.apache.pekko.stream.javadsl.Flow;

/** {@link dev.bowline.actors.Machine#ingress}: what has gathered while the machine was busy goes to it in one batch. */
public final class Ingress {
    public static final int BATCH_SUBMISSIONS_MAX = 2000;
    public static final long BATCH_BYTES_MAX = 1 << 20;
    private static final int BATCHES_UNDER_WAY = 2;

    private Ingress() {}

    public static Flow<Emission, Receipt, NotUsed> through(
            Supplier<Trace> traces, Function<List<Submission.Emissions>, CompletionStage<List<Reply>>> submitEach) {
        return Flow.<Emission, Submission.Emissions>fromFunction(
                        emission -> new Submission.Emissions(List.of(emission), null, null, traces.get()))
                .<List<Submission.Emissions>>batchWeighted(
                        BATCH_BYTES_MAX,
                        submission -> Math.max(submission.weight(), BATCH_BYTES_MAX / BATCH_SUBMISSIONS_MAX),
                        first -> new ArrayList<>(List.of(first)),
                        (batch, next) -> {
                            batch.add(next);
                            return batch;
                        })
                .mapAsync(BATCHES_UNDER_WAY, submitEach::apply)
                .mapConcat(replies -> replies)
                .map(Ingress::receiptOrThrow);
    }

    private static Receipt receiptOrThrow(Reply reply) {
        if (reply instanceof Receipt receipt) {
            return receipt;
        }
        throw new SubmissionException(reply);
    }
}
