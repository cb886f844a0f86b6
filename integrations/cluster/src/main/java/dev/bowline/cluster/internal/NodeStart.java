package dev.bowline.cluster.internal;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.bowline.actors.MachineException;
import dev.bowline.actors.internal.Blueprint;
import dev.bowline.actors.internal.Failures;
import dev.bowline.actors.internal.OneLog;
import dev.bowline.actors.internal.Patience;
import dev.bowline.config.Programme;
import dev.bowline.core.Emission;
import dev.bowline.core.JournalInUseException;
import dev.bowline.core.json.JsonArray;
import dev.bowline.membrane.Stages;
import dev.bowline.persistence.internal.Digests;
import dev.bowline.persistence.internal.JournalReader;
import dev.bowline.persistence.internal.MachineCut;
import dev.bowline.persistence.internal.Storage;
import dev.bowline.persistence.internal.WriteAccess;
import dev.bowline.postgres.internal.ClusterRecords;
import dev.bowline.postgres.internal.MachineLock;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;
import org.apache.pekko.Done;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * What a node must pass before it may run a partition. Its cluster must be the only one on the machine, and its programme must
 * load. One that is refused has written nothing, so the others run on as they were.
 */
final class NodeStart {
    private static final Logger LOG = LoggerFactory.getLogger(NodeStart.class);

    /** Holders of the lock that this node does not know may be members of which it has yet to hear. This is about 10 s. */
    private static final int STRANGER_RETRIES = 7;

    private final ClusterClient client;
    private final Blueprint blueprint;
    private final ClusterRecords records;
    private final MachineLock lock;
    private final List<Storage> storages;

    NodeStart(ClusterClient client, ClusterRecords records, MachineLock lock, List<Storage> storages) {
        this.client = client;
        this.blueprint = client.blueprint;
        this.records = records;
        this.lock = lock;
        this.storages = storages;
    }

    void begin() {
        leaveOnLossOf(lock);
        joined().thenCompose(done -> patience(0).read(() -> records.joined(client.network.self())))
                .thenCompose(nodesLock -> {
                    client.onEnd(nodesLock::close);
                    leaveOnLossOf(nodesLock);
                    return patience(STRANGER_RETRIES).read(() -> requireOneCluster(nodesLock));
                })
                .thenCompose(done -> patience(0).read(this::admitProgramme))
                .thenAccept(ranks -> client.host(
                        new Deployment(ranks.own(), ranks.latest(), client.nodes, client::isStarting), storages))
                .exceptionally(problem -> {
                    client.refuse(refusalFor(Stages.causeOf(problem)));
                    return null;
                });
    }

    /** A lock that is out of reach comes back by itself. One that is refused, or that a single process has taken, does not. */
    private void leaveOnLossOf(MachineLock share) {
        Consumer<WriteAccess.State> judge = access -> {
            if (access instanceof WriteAccess.Refused refused) {
                client.refuse(refusalFor(refused.cause()));
            } else if (access instanceof WriteAccess.HeldByAnother taken) {
                client.refuse(refusalFor(new JournalInUseException(taken.reason())));
            }
        };
        client.onEnd(share.watch(access -> blueprint.system().executionContext().execute(() -> judge.accept(access))));
        judge.accept(share.state());
    }

    /** Completes once the node has its share of the lock, has joined its cluster, and knows what the others run. */
    private CompletionStage<Done> joined() {
        CompletableFuture<Done> joined = new CompletableFuture<>();
        AtomicBoolean hasWarned = new AtomicBoolean();
        Runnable cancel = client.every(client.settings.statusEvery(), () -> {
            WriteAccess.State access = lock.state();
            if (access instanceof WriteAccess.Held && client.statuses.knowsAll()) {
                joined.complete(Done.done());
            } else if (access instanceof WriteAccess.Unreachable away && !hasWarned.getAndSet(true)) {
                LOG.warn("machine {}: waiting for its storage: {}", blueprint.id(), away.reason());
            }
        });
        return joined.whenComplete((done, problem) -> cancel.run());
    }

    private Patience patience(int retriesMax) {
        return new Patience(
                blueprint.system(),
                blueprint.settings(),
                OneLog.readingThreads(blueprint.system()),
                () -> client.termination().toCompletableFuture().isDone(),
                retriesMax);
    }

    /** Two clusters would each start every partition, and fence each other out for ever. */
    private Done requireOneCluster(MachineLock nodesLock) {
        List<String> others = nodesLock.otherHolders();
        if (!others.isEmpty()
                && client.network.members().stream().map(MachineLock::label).noneMatch(others::contains)) {
            throw new JournalInUseException("it is being run by another cluster, with the nodes " + others
                    + "; check pekko.cluster.seed-nodes");
        }
        return Done.done();
    }

    /**
     * A programme is not tried if another node runs it or a later one. Nor is the latest if no node runs any: this node's own
     * partitions then try it as they start.
     */
    private ClusterRecords.Ranks admitProgramme() {
        String digest = digest();
        ClusterRecords.Ranks before = records.ranksOf(digest);
        long own = before.own();
        boolean isPlainRestart = own == before.latest() && !client.nodes.anyRuns(other -> other > 0);
        if (own == 0 || !(isPlainRestart || client.nodes.anyRuns(other -> other >= own))) {
            storages.stream().map(Storage::journal).forEach(this::rehearse);
        }
        return records.register(digest);
    }

    private void rehearse(JournalReader journal) {
        try {
            MachineCut.despiteTrims(() -> {
                blueprint.rehearse(journal);
                return journal;
            });
        } catch (MachineException e) {
            throw new MachineException(e.problem(), "in " + journal.machineId() + ", " + e.getMessage(), null);
        }
    }

    private String digest() {
        JsonArray definitions =
                JsonArray.copyOf(blueprint.programme().map(Programme::definitions).orElse(List.of()).stream()
                        .map(Emission::payload)
                        .toList());
        return Digests.of(
                JsonArray.of(client.settings.release(), definitions).toString().getBytes(UTF_8));
    }

    private MachineException refusalFor(Throwable cause) {
        MachineException.Problem problem = cause instanceof JournalInUseException
                ? MachineException.Problem.FENCED
                : Verdict.of(cause).problem();
        return new MachineException(
                problem,
                "the machine " + blueprint.id() + (client.isStarting() ? " cannot start" : " cannot go on")
                        + " on this node: " + Failures.describe(cause),
                cause);
    }
}
