package dev.bowline.persistence.internal;

import static java.util.Objects.requireNonNull;

import dev.bowline.core.BlobStore;
import dev.bowline.core.DamagedJournalException;
import dev.bowline.core.HeapShare;
import dev.bowline.core.TrimmedException;
import dev.bowline.core.internal.log.CommitStamp;
import dev.bowline.core.internal.read.History;
import dev.bowline.core.reading.Entry;
import dev.bowline.persistence.internal.ReadCache.Part;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.Iterator;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.BinaryOperator;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Reads one log, which this or another process may be writing: in order, by offset or by key. Every method blocks, and is safe
 * to call from any thread. Streams are lazy, and stop at damage with a {@link DamagedJournalException} that says where it is.
 * To read what a trim has removed, before or meanwhile, is a {@link TrimmedException}.
 */
public final class JournalReader implements AutoCloseable {
    /** For all the logs of this JVM together. The rest of the share is for what is being decoded, and what readers hold. */
    private static final ReadCache CACHE = new ReadCache(HeapShare.READING.atMost(256 << 20) / 4);

    private static final int DECODING_KIB_MAX = (int) (HeapShare.READING.atMost(1L << 40) / 4 / 1024);

    /** In KiB. A block that may need more than all of it is decoded alone. */
    private static final Semaphore DECODING = new Semaphore(DECODING_KIB_MAX);

    /** The most heap that a stored byte takes once it is decoded, as a small number in a list does. */
    private static final int DECODED_SIZE_FACTOR = 32;

    private final Object identity = new Object();
    private final String machineId;
    private final CommitSource source;
    private final BlobStore blobs;

    /** The latest start that has been read. */
    private final AtomicReference<LogStart> known = new AtomicReference<>(LogStart.UNTRIMMED);

    /** Requests are read back in order, so the next is likely to be in it too. */
    private volatile KeptRequests.Bundle lastBundle = KeptRequests.Bundle.EMPTY;

    /** It closes the source when it is closed itself. */
    public JournalReader(String machineId, CommitSource source, BlobStore blobs) {
        this.machineId = machineId;
        this.source = source;
        this.blobs = blobs;
    }

    public JournalReader(MachineFolder folder) {
        // The blobs first: they may be refused, and need no closing.
        this(folder.machineId(), folder.blobs(), folder);
    }

    private JournalReader(String machineId, BlobStore blobs, MachineFolder folder) {
        this(machineId, SqliteStore.forReading(folder), blobs);
    }

    public String machineId() {
        return machineId;
    }

    public BlobStore blobs() {
        return blobs;
    }

    public CommitSource source() {
        return source;
    }

    /** Nothing unless the log is in a database of Bowline's own, and of this release. */
    public Optional<TrimTables> trimTables() {
        return source instanceof SqlCommits store ? store.trimTables() : Optional.empty();
    }

    /** Where the log begins now. Each call asks the database. */
    public LogStart start() {
        LogStart found = trimTables().map(TrimTables::start).orElse(LogStart.UNTRIMMED);
        LogStart before =
                known.getAndAccumulate(found, BinaryOperator.maxBy(Comparator.comparingLong(LogStart::commit)));
        if (found.commit() > before.commit()) {
            CACHE.forget(identity);
        }
        return found;
    }

    /** The checkpoints that trims have stored and that are not before this start, oldest first. */
    public List<Checkpoints.Label> checkpoints(LogStart start) {
        return trimTables().stream()
                .flatMap(tables -> tables.checkpoints().all().stream())
                .filter(label -> label.sequence() >= start.removed().sequence())
                .toList();
    }

    /** The stamp of a commit that is kept, or of the last one removed. */
    public CommitStamp stampAt(long sequence) {
        return endOf(sequence, commit -> commit.header().stamp(), LogStart::removed);
    }

    /** Where the log ended after a commit that is kept, or after the last one removed; 0 after commit 0. */
    public long offsetAfter(long sequence) {
        return sequence == 0 ? 0 : endOf(sequence, StoredCommit::nextOffset, LogStart::offset);
    }

    private <T> T endOf(long sequence, Function<StoredCommit, T> ofKept, Function<LogStart, T> ofRemoved) {
        try {
            return ofKept.apply(commit(sequence));
        } catch (TrimmedException e) {
            LogStart start = knownStart();
            if (start.removed().sequence() != sequence) {
                throw e;
            }
            return ofRemoved.apply(start);
        }
    }

    private LogStart knownStart() {
        return requireNonNull(known.get());
    }

    /** The entry of a request that is open or can be retried, from its commit or from where a trim has kept it. */
    public Entry request(long sequence, long offset) {
        try {
            return entry(sequence, offset);
        } catch (TrimmedException e) {
            return lastBundle.at(offset).orElseGet(() -> {
                KeptRequests.Bundle bundle =
                        trimTables().orElseThrow().requests().bundleAt(offset);
                lastBundle = bundle;
                return bundle.at(offset).orElseThrow(() -> KeptRequests.missing(offset));
            });
        }
    }

    /** The commits from one number up to and with another, all of which must exist. */
    public Stream<StoredCommit> commits(long from, long to) {
        LogStart start = from <= to && from <= knownStart().commit() ? start() : knownStart();
        if (from <= to) {
            start.requireCommit(from);
        }
        Iterator<CommitStore.Stored> rows = source.stream(from, to).iterator();
        long[] offset = {from == start.commit() ? start.offset() : -1};
        return LongStream.rangeClosed(from, to).mapToObj(sequence -> {
            String name = (offset[0] < 0 ? "" : "at offset " + offset[0] + ": ") + "commit " + sequence;
            CommitStore.Stored row = rows.hasNext() ? rows.next() : null;
            if (row == null || row.sequence() != sequence) {
                start().requireCommit(sequence);
                throw new DamagedJournalException(name + " is missing");
            }
            StoredCommit commit = CommitCodec.open(row.bytes(), name);
            if (commit.sequence() != sequence) {
                throw new DamagedJournalException(name + " has commit " + commit.sequence() + " stored in its place");
            } else if (offset[0] >= 0 && commit.header().firstOffset() != offset[0]) {
                throw new DamagedJournalException(
                        name + " starts at offset " + commit.header().firstOffset());
            }
            offset[0] = commit.nextOffset();
            return commit;
        });
    }

    public StoredCommit commit(long sequence) {
        knownStart().requireCommit(sequence);
        return CACHE.get(
                identity,
                Part.COMMIT,
                sequence,
                () -> commits(sequence, sequence).iterator().next(),
                this::sizeOf);
    }

    /** An old commit is held decoded, and not at all if a migration may replace it. */
    private long sizeOf(StoredCommit commit) {
        if (!commit.isOld()) {
            return commit.bytes().length;
        }
        return source instanceof SqlCommits
                ? -1
                : commit.decode().entries().mapToLong(Entry::footprint).sum();
    }

    /**
     * The number of the last commit, up to {@code last}, that starts at or before this offset; that of the start if there is none
     * up to {@code last}.
     */
    public long holding(long offset, long last) {
        return holding(start(), offset, last);
    }

    /** A trim may remove a commit that the search looks at, and yet keep the offset. */
    long holding(LogStart start, long offset, long last) {
        start.requireOffset(offset);
        try {
            return search(start, offset, last);
        } catch (TrimmedException overtaken) {
            return holding(knownStart(), offset, last);
        }
    }

    private long search(LogStart start, long offset, long last) {
        long low = start.commit();
        // The start needs no search, which might meet damage further on; but a commit may hold only a bookmark.
        long high = offset > start.offset() || (last > low && commit(low).nextOffset() == start.offset()) ? last : low;
        while (low < high) {
            // The roundest number between the two, so that searches share their first steps however the log grows.
            long middle = high & -Long.highestOneBit(low ^ high);
            if (CACHE.get(
                            identity,
                            Part.FIRST_OFFSET,
                            middle,
                            () -> commit(middle).header().firstOffset(),
                            first -> 0)
                    > offset) {
                high = middle - 1;
            } else {
                low = middle;
            }
        }
        return low;
    }

    /** The entry at an offset within this commit. Only its block is decoded. */
    public Entry entry(long sequence, long offset) {
        StoredCommit commit = commit(sequence);
        return commit.blocks().stream()
                .filter(block -> block.firstOffset() <= offset && offset < block.nextOffset())
                .findFirst()
                .map(block -> recent(commit, block).get((int) (offset - block.firstOffset())))
                .orElseThrow(() -> History.noOffset(offset));
    }

    private List<Entry> recent(StoredCommit commit, StoredCommit.Block block) {
        return CACHE.get(
                identity,
                Part.BLOCK,
                block.firstOffset(),
                () -> entriesOf(commit, block),
                entries -> commit.isOld()
                        ? -1
                        : entries.stream().mapToLong(Entry::footprint).sum());
    }

    private static List<Entry> entriesOf(StoredCommit commit, StoredCommit.Block block) {
        int kib = (int) Math.min(DECODING_KIB_MAX, (long) commit.bytes().length * DECODED_SIZE_FACTOR / 1024);
        DECODING.acquireUninterruptibly(kib);
        try {
            List<Entry> entries = new ArrayList<>(block.tuples());
            block.waves().get().forEach(wave -> entries.addAll(wave.entries()));
            return entries;
        } finally {
            DECODING.release(kib);
        }
    }

    /** The entries of these commits that are at or after an offset. */
    public Stream<Entry> entries(long first, long last, long from) {
        return LazyStreams.flatten(
                        commits(firstKept(first, from), last),
                        commit -> LazyStreams.flatten(
                                commit.blocks().stream().filter(block -> block.nextOffset() > from),
                                block -> entriesOf(commit, block).stream()))
                .filter(entry -> entry.offset() >= from);
    }

    /** Removed commits are not missed if they ended before the offset. */
    private long firstKept(long first, long from) {
        LogStart start = start();
        if (first < start.commit()) {
            start.requireOffset(from);
        }
        return Math.max(first, start.commit());
    }

    /** Those of {@link #entries} that are on one key. Only the blocks that hold it are decoded. */
    public Stream<Entry> entriesOn(@Nullable String key, long first, long last, long from) {
        int hash = KeyIndex.hashOf(key);
        Stream<StoredCommit> commits = LazyStreams.flatten(
                runsWith(hash, firstKept(first, from), last).stream(),
                run -> run.last() - run.first() < 2 * KeyIndex.SEGMENT_COMMITS
                        ? LongStream.rangeClosed(run.first(), run.last()).mapToObj(this::commit)
                        : commits(run.first(), run.last()));
        return LazyStreams.flatten(
                        commits,
                        commit -> LazyStreams.flatten(
                                commit.blocks().stream()
                                        .filter(block -> block.nextOffset() > from && block.mayHold(hash)),
                                block -> entriesOf(commit, block).stream()))
                .filter(entry -> entry.offset() >= from
                        && Objects.equals(key, entry.tuple().key()));
    }

    /** The entries up to and with an offset, newest first, as far as they are kept; on one key, or with null on all. */
    public Stream<Entry> backwards(@Nullable String key, long offset, long last) {
        int hash = KeyIndex.hashOf(key);
        LogStart start = start();
        long end = offset < start.offset() ? 0 : Math.min(last, holding(start, offset, last));
        List<KeyIndex.Run> runs =
                key == null ? List.of(new KeyIndex.Run(start.commit(), end)) : runsWith(hash, start.commit(), end);
        Stream<StoredCommit> commits = LazyStreams.flatten(
                reversed(runs),
                run -> LongStream.iterate(run.last(), next -> next >= run.first(), next -> next - 1)
                        .mapToObj(this::commit));
        return LazyStreams.flatten(
                        commits,
                        commit -> LazyStreams.flatten(
                                reversed(commit.blocks())
                                        .filter(block ->
                                                block.firstOffset() <= offset && (key == null || block.mayHold(hash))),
                                block -> reversed(entriesOf(commit, block))))
                .filter(entry -> entry.offset() <= offset
                        && (key == null || key.equals(entry.tuple().key())));
    }

    private static <T> Stream<T> reversed(List<T> list) {
        return IntStream.range(0, list.size()).mapToObj(i -> list.get(list.size() - 1 - i));
    }

    private List<KeyIndex.Run> runsWith(int hash, long first, long last) {
        KeyIndex.Run all = new KeyIndex.Run(first, last);
        // A reader that follows the log asks about a commit or two at a time.
        return index().filter(index -> last - first > 2)
                .map(index -> index.find(hash, all))
                .orElse(List.of(all));
    }

    private Optional<KeyIndex> index() {
        return source instanceof SqlCommits store ? store.index() : Optional.empty();
    }

    /** Brings the index up to about this commit, if the log has one. Only the log's writer may call it, and once at a time. */
    public void updateIndex(long last) {
        index().ifPresent(index -> {
            for (LogStart start = start(); ; start = start()) {
                try {
                    index.catchUp(this, start.commit(), last);
                    if (start().equals(start)) {
                        return;
                    }
                } catch (TrimmedException | DamagedJournalException e) {
                    if (start().equals(start)) {
                        throw e;
                    }
                }
                // A trim came meanwhile, and may not have seen all that this wrote.
                index.dropBefore(start().commit());
            }
        });
    }

    /** The last commit that the index covers; 0 if there is none. */
    long lastIndexed() {
        return index().map(KeyIndex::lastCommit).orElse(0L);
    }

    @Override
    public void close() {
        CACHE.forget(identity);
        source.close();
    }
}
