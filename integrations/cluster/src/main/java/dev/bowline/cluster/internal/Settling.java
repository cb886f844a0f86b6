package dev.bowline.cluster.internal;

import dev.bowline.actors.Quiescence;
import dev.bowline.actors.internal.Operation;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Waits for the quiescence of a machine whose partitions forward facts to one another. In each round every partition comes to
 * rest and delivers what it has forwarded, so after round n all chains have been followed over n crossings. It ends with the
 * first round in which nothing that had crossed so often was forwarded, and so also while newer work keeps coming.
 *
 * @param key whose answers to wait for; null for all
 */
record Settling(
        List<RemoteLog> logs,
        Partitioning partitioning,
        @Nullable String key) {
    private record Rest(Quiescence quiescence, Operation.Forwarded forwarded) {}

    CompletionStage<Quiescence> await() {
        return key != null && !partitioning.forwards()
                ? logs.get(partitioning.of(key)).ask(new Operation.AwaitQuiescence(key))
                : round(1, Collections.nCopies(logs.size(), 0L));
    }

    private CompletionStage<Quiescence> round(int number, List<Long> since) {
        return Gathering.inOrder(IntStream.range(0, logs.size()).mapToObj(n -> restOf(n, since.get(n))))
                .thenCompose(all ->
                        all.stream().anyMatch(rest -> rest.forwarded().crossingsMax() >= number)
                                ? round(
                                        number + 1,
                                        all.stream()
                                                .map(rest -> rest.forwarded().nextOffset())
                                                .toList())
                                : CompletableFuture.completedStage(new Quiescence(all.stream()
                                        .flatMap(rest -> rest.quiescence().defects().stream())
                                        .toList())));
    }

    private CompletionStage<Rest> restOf(int partition, long since) {
        RemoteLog log = logs.get(partition);
        CompletionStage<Quiescence> quiet = key == null || partitioning.of(key) == partition
                ? log.ask(new Operation.AwaitQuiescence(key))
                : CompletableFuture.completedStage(new Quiescence(List.of()));
        return quiet.thenCompose(quiescence -> log.ask(new Operation.AwaitForwarded(null, since))
                .thenApply(forwarded -> new Rest(quiescence, forwarded)));
    }
}
