package dev.bowline.persistence;

import static java.util.Objects.requireNonNullElse;

import com.typesafe.config.Config;
import dev.bowline.core.DamagedJournalException;
import dev.bowline.core.Emission;
import dev.bowline.core.Strategies;
import dev.bowline.core.Tuple;
import dev.bowline.core.internal.Partition;
import dev.bowline.core.internal.step.MachineState;
import dev.bowline.core.json.Json;
import dev.bowline.core.reading.LoadPlan;
import dev.bowline.persistence.internal.Archive;
import dev.bowline.persistence.internal.BlobSweep;
import dev.bowline.persistence.internal.FolderArchive;
import dev.bowline.persistence.internal.Importer;
import dev.bowline.persistence.internal.JournalReader;
import dev.bowline.persistence.internal.LogIds;
import dev.bowline.persistence.internal.MachineCheck;
import dev.bowline.persistence.internal.MachineCut;
import dev.bowline.persistence.internal.MachineFolder;
import dev.bowline.persistence.internal.NamedBlobs;
import dev.bowline.persistence.internal.Rebuild;
import dev.bowline.persistence.internal.StorageProvider;
import dev.bowline.persistence.internal.StoredBookmarks;
import dev.bowline.persistence.internal.Transfer;
import dev.bowline.persistence.internal.Trimming;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;

/**
 * The journals in a data folder or a database. A request that cannot be met, such as to overwrite a machine, is an {@link
 * IllegalArgumentException}. Damage, a loss or a missing partition is a {@link DamagedJournalException}.
 *
 * <pre>{@code
 * Journals.in(Path.of("backups/monday")).copy(Journals.at(production), "orders");
 * Journals.at(spare).restore(Path.of("backups/monday"), "orders");
 * }</pre>
 */
public final class Journals {
    private final Archive archive;
    private final Strategies strategies;
    private final OptionalInt statedPartitions;
    private final boolean allowsBadBlobs;

    private Journals(Archive archive, Strategies strategies, OptionalInt statedPartitions, boolean allowsBadBlobs) {
        this.archive = archive;
        this.strategies = strategies;
        this.statedPartitions = statedPartitions;
        this.allowsBadBlobs = allowsBadBlobs;
    }

    private Journals(Archive archive) {
        this(archive, Strategies.standard(), OptionalInt.empty(), false);
    }

    public static Journals in(Path dataFolder) {
        return new Journals(new FolderArchive(dataFolder));
    }

    /** Those in the database that {@code bowline.journal.url} names in these settings. */
    public static Journals at(Config settings) {
        return at(settings, Optional.empty());
    }

    /** Those in the application's PostgreSQL. The settings name no URL. */
    public static Journals at(Config settings, DataSource dataSource) {
        return at(settings, Optional.of(dataSource));
    }

    private static Journals at(Config settings, Optional<DataSource> dataSource) {
        Config journal = settings.getConfig("bowline.journal");
        return new Journals(StorageProvider.of(journal, dataSource).archive(journal));
    }

    /** The folder that a machine has, or would have, in a data folder. */
    public static Path folderOf(Path dataFolder, String machineId) {
        return MachineFolder.of(dataFolder, machineId).path();
    }

    /** The same journals, to be replayed with knot strategies or an integrator of your own. */
    public Journals with(Strategies own) {
        return new Journals(archive, own, statedPartitions, allowsBadBlobs);
    }

    /** The same journals, told how many partitions a machine has if the first release backed them up, which did not record that. */
    public Journals withPartitions(int count) {
        if (count < 1 || count > Partition.COUNT_MAX) {
            throw new IllegalArgumentException("a machine has 1 to " + Partition.COUNT_MAX + " partitions");
        }
        return new Journals(archive, strategies, OptionalInt.of(count), allowsBadBlobs);
    }

    /** The same journals, where {@link #restore} and {@link #move} go on without blobs that are missing or damaged. */
    public Journals allowingBadBlobs() {
        return new Journals(archive, strategies, statedPartitions, true);
    }

    /** The ids of the machines, with one for a partitioned machine. */
    public List<String> machines() {
        return List.copyOf(archive.machines().keySet());
    }

    /** The ids of the machines, with one for each partition of a partitioned machine. These are what can be opened. */
    public List<String> machineIds() {
        return archive.machines().values().stream().flatMap(List::stream).toList();
    }

    /** Those of {@link #machineIds} that belong to a machine, in the order of its partitions; none if it is not here. */
    public List<String> logsOf(String machineId) {
        return archive.logsOf(machineId);
    }

    /** One log: a machine's only one, or a partition's. */
    public Journal open(String machineId) {
        return new Journal(archive, archive.read(machineId), strategies);
    }

    /** The log of a machine that holds this key. */
    public Journal open(String machineId, @Nullable String key) {
        List<String> logs = logsOf(machineId);
        if (logs.isEmpty()) {
            throw archive.noMachine(machineId);
        } else if (!logs.equals(LogIds.of(machineId, logs.size()))) {
            throw new DamagedJournalException(
                    "the machine " + machineId + " lacks partitions: " + archive + " has only " + logs);
        }
        return open(logs.get(Partition.indexOf(key, logs.size())));
    }

    /** Checks a whole machine as it is at one moment: each log, its blobs, and that its partitions agree. */
    public Verification verify(String machineId) {
        return onCut(() -> archive.cut(machineId), machine -> check(machine, new NamedBlobs()));
    }

    private static Verification onCut(Supplier<MachineCut> cut, Function<MachineCut, Verification> work) {
        return MachineCut.despiteTrims(() -> {
            try (MachineCut machine = cut.get()) {
                return work.apply(machine);
            }
        });
    }

    /** What loading these definitions into a machine would keep and drop at this time. It changes nothing, and the machine may be running. */
    public LoadPlan plan(String machineId, List<Emission> definitions, Instant now) {
        try (MachineCut machine = archive.cut(machineId)) {
            return machine.logs().stream()
                    .map(log -> {
                        Rebuild rebuild = Rebuild.atRest(log.reader(), strategies, log.head());
                        MachineState state = rebuild.replayTo(log.head(), change -> {});
                        List<String> diverged = rebuild.diverged(id -> true);
                        if (!diverged.isEmpty()) {
                            throw new IllegalArgumentException(
                                    String.join("; ", diverged) + ". Its strategy is missing, or its code has changed");
                        }
                        return state.plan(definitions, now);
                    })
                    .reduce(LoadPlan::plus)
                    .orElseThrow();
        }
    }

    private Verification check(MachineCut machine, NamedBlobs named) {
        return MachineCheck.of(machine, strategies, named, statedPartitions);
    }

    /**
     * Removes the commits that are older than this span, behind a checkpoint. The machine may be running. It is refused if a knot
     * has no codec, or its strategy is not {@linkplain #with given} or has diverged.
     */
    public Trim trim(String machineId, Duration keep) {
        Instant cutoff = Trimming.cutoff(Instant.now(), keep);
        List<String> logIds = logsOf(machineId);
        return logIds.stream()
                .map(logId -> {
                    try (JournalReader log = archive.read(logId)) {
                        Trimming.rehearse(log, strategies);
                    }
                    try (JournalReader log = archive.openForTrim(logId)) {
                        Trim trim = Trimming.atRest(log, strategies, cutoff);
                        // Partitions share their blobs, unless they were backed up to folders one at a time.
                        boolean sweeps =
                                logId.equals(logIds.get(logIds.size() - 1)) || archive instanceof FolderArchive;
                        return sweeps ? BlobSweep.after(trim, log) : trim;
                    }
                })
                .reduce(Trim::plus)
                .orElseThrow(() -> archive.noMachine(machineId));
    }

    /**
     * Removes a source's bookmark from each log of a stopped machine, and says whether any had it.
     *
     * @throws dev.bowline.core.JournalInUseException if the machine is running, which can drop it itself
     */
    public boolean dropBookmark(String machineId, String source) {
        List<String> logIds = logsOf(machineId);
        if (logIds.isEmpty()) {
            throw archive.noMachine(machineId);
        }
        boolean found = false;
        for (String logId : logIds) {
            found |= StoredBookmarks.drop(archive, logId, strategies, source);
        }
        return found;
    }

    /** Copies one log as it is now, and the blobs that it names, to here, and verifies the copy. A bad blob is left out. */
    public Verification copy(Journal source) {
        return onCut(source::cut, this::copy);
    }

    /** The same for a whole machine, with all its partitions as they are at one moment. It may be running. */
    public Verification copy(Journals source, String machineId) {
        return onCut(() -> source.archive.cut(machineId), this::copy);
    }

    private Verification copy(MachineCut source) {
        NamedBlobs named = new NamedBlobs();
        return archive.receive(source, named, copy -> check(copy, named));
    }

    /** Puts a backup here, wholly or not at all, and leaves it as it is. If just that is here already, it is only verified. */
    public Verification restore(Path dataFolder, String machineId) {
        return MachineCut.despiteTrims(transfer(dataFolder, machineId)::restore);
    }

    /**
     * Copies a stopped machine from a data folder to here, wholly or not at all. No machine starts on that folder again. If it
     * is interrupted, at most one of the two can be written, and calling it again finishes it.
     */
    public Verification move(Path dataFolder, String machineId) {
        return MachineCut.despiteTrims(transfer(dataFolder, machineId)::move);
    }

    private Transfer transfer(Path dataFolder, String machineId) {
        return new Transfer(new FolderArchive(dataFolder), machineId, archive, (copy, named) -> {
            Verification found = check(copy, named);
            if (!allowsBadBlobs && !found.badBlobs().isEmpty()) {
                throw new DamagedJournalException(
                        machineId + " in " + dataFolder + " lacks blobs: "
                                + String.join("; ", found.badBlobs())
                                + ". Copy them from a backup, or go on without them with --allow-bad-blobs or allowingBadBlobs()");
            }
            return found;
        });
    }

    /**
     * Makes a new machine in this data folder from a bare list of tuples. Its open requests are held until they are retried.
     *
     * @param log gives each tuple to its argument. If it starts after offset 0, the machine lacks the state from before
     * @param until the last offset to keep, which must end a wave; null for all
     * @param blobsFrom a data folder that has the blobs which the log names
     */
    public Verification importLog(
            String machineId, Consumer<Consumer<Tuple>> log, @Nullable Long until, @Nullable Path blobsFrom) {
        return importLines(machineId, action -> log.accept(tuple -> action.accept(tuple.toJson())), until, blobsFrom);
    }

    /** As {@link #importLog}, from the lines of a JSONL log, which may be those of {@link Journal#readWithCheckpoint}. */
    public Verification importLines(
            String machineId, Consumer<Consumer<Json>> log, @Nullable Long until, @Nullable Path blobsFrom) {
        if (!(archive instanceof FolderArchive folder)) {
            throw new IllegalArgumentException("a log is imported into a data folder, from which it can be moved");
        }
        NamedBlobs named = new NamedBlobs();
        return folder.create(machineId, staged -> {
            long last = requireNonNullElse(until, Long.MAX_VALUE);
            try (Importer importer = new Importer(staged, strategies, Instant.now(), last, named)) {
                log.accept(importer::acceptLine);
                long tuples = importer.finish();
                if (tuples == 0 || (until != null && tuples <= until)) {
                    throw new IllegalArgumentException(
                            "the log has " + (tuples == 0 ? "no tuples" : "no offset " + until));
                }
            }
            try (JournalReader copy = new JournalReader(staged)) {
                if (blobsFrom != null) {
                    new FolderArchive(blobsFrom)
                            .blobStores()
                            .forEach(source -> named.readFrom(source, staged.blobs()::put));
                }
                return check(MachineCut.of(copy), named);
            }
        });
    }

    @Override
    public String toString() {
        return archive.toString();
    }
}
