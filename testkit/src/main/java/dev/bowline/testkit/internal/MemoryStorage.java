package dev.bowline.testkit.internal;

import com.typesafe.config.Config;
import dev.bowline.core.BlobStore;
import dev.bowline.core.JournalInUseException;
import dev.bowline.persistence.internal.CommitStore;
import dev.bowline.persistence.internal.FileBlobStore;
import dev.bowline.persistence.internal.Storage;
import dev.bowline.persistence.internal.StorageProvider;
import java.io.FileNotFoundException;
import java.io.UncheckedIOException;
import java.net.URL;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicBoolean;
import org.apache.pekko.actor.AbstractExtensionId;
import org.apache.pekko.actor.ClassicActorSystemProvider;
import org.apache.pekko.actor.ExtendedActorSystem;
import org.apache.pekko.actor.Extension;
import org.jspecify.annotations.Nullable;

/** Serves the journal URL {@code memory:}. Its journals outlive their machines, and end with the actor system. */
public final class MemoryStorage implements StorageProvider {
    public static final String URL = "memory:";

    private static final AbstractExtensionId<Shelf> SHELF = new AbstractExtensionId<>() {
        @Override
        public Shelf createExtension(ExtendedActorSystem system) {
            return new Shelf(new ConcurrentHashMap<>());
        }
    };

    private record Shelf(Map<List<String>, Journal> journals) implements Extension {}

    @Override
    public boolean accepts(String url) {
        return url.startsWith(URL);
    }

    @Override
    public Storage open(
            ClassicActorSystemProvider system, String machineId, Config journal, Path data, boolean standsBy) {
        Journal kept = SHELF.get(system)
                .journals()
                .computeIfAbsent(List.of(journal.getString("url"), machineId), unused -> new Journal());
        if (!kept.open.compareAndSet(false, true)) {
            throw new JournalInUseException("the machine " + machineId + " is already running");
        }
        return Storage.over(system, machineId, kept, kept);
    }

    private static final class Journal implements CommitStore, BlobStore {
        private static final int BATCH_COMMITS = 256;

        private final AtomicBoolean open = new AtomicBoolean();
        private final List<Stored> commits = new ArrayList<>();
        private final Map<String, byte[]> blobs = new ConcurrentHashMap<>();
        private volatile @Nullable Stored snapshot;

        @Override
        public synchronized void append(long sequence, byte[] bytes) {
            if (sequence != commits.size() + 1) {
                throw new IllegalStateException("commit " + sequence + " cannot follow commit " + commits.size());
            }
            commits.add(new Stored(sequence, bytes));
        }

        @Override
        public synchronized List<Stored> read(long from, long to) {
            long start = Math.max(1, from) - 1;
            long end = Math.min(Math.min(to, commits.size()), start + BATCH_COMMITS);
            return start >= end ? List.of() : List.copyOf(commits.subList((int) start, (int) end));
        }

        @Override
        public synchronized long highest() {
            return commits.size();
        }

        @Override
        public void saveSnapshot(Stored next) {
            snapshot = next;
        }

        @Override
        public Optional<Stored> loadSnapshot() {
            return Optional.ofNullable(snapshot);
        }

        @Override
        public void deleteSnapshot() {
            snapshot = null;
        }

        @Override
        public String put(byte[] content) {
            String digest = HexFormat.of().formatHex(FileBlobStore.sha256().digest(content));
            blobs.put(digest, content.clone());
            return digest;
        }

        @Override
        public byte[] get(String digest) {
            byte[] content = blobs.get(digest);
            if (content == null) {
                throw new UncheckedIOException("the blob " + digest + " is missing", new FileNotFoundException(digest));
            }
            return content.clone();
        }

        @Override
        public void close() {
            open.set(false);
        }
    }
}
