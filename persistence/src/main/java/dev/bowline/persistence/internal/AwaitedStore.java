package dev.bowline.persistence.internal;

import dev.bowline.core.JournalInUseException;
import java.nio.file.Files;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** A standby's store. It tries for a folder that another process is writing, and once it has that, stands for the real store. */
final class AwaitedStore implements CommitStore, SqlCommits {
    private static final long TRY_EVERY_MILLIS = 250;

    private final MachineFolder folder;
    private final Function<MachineFolder, CommitStore> opener;
    private final ChangingAccess access;
    private volatile @Nullable CommitStore store;
    private boolean isClosed;

    private AwaitedStore(MachineFolder folder, Function<MachineFolder, CommitStore> opener, String reason) {
        this.folder = folder;
        this.opener = opener;
        this.access = new ChangingAccess(new WriteAccess.HeldByAnother(reason));
    }

    /** Begins to wait, unless the refusal is of a folder that will never be free. */
    static AwaitedStore after(
            JournalInUseException refusal, MachineFolder folder, Function<MachineFolder, CommitStore> opener) {
        if (Files.exists(folder.retirement())) {
            throw refusal;
        }
        AwaitedStore awaited = new AwaitedStore(folder, opener, String.valueOf(refusal.getMessage()));
        Thread thread = new Thread(awaited::await, "bowline-standby-" + folder.machineId());
        thread.setDaemon(true);
        thread.start();
        return awaited;
    }

    WriteAccess access() {
        return access;
    }

    private synchronized void await() {
        try {
            while (!isClosed && !tryToOpen()) {
                wait(TRY_EVERY_MILLIS);
            }
        } catch (InterruptedException e) {
            access.set(new WriteAccess.Refused(new IllegalStateException("its wait for the lock was interrupted", e)));
        } catch (RuntimeException e) {
            access.set(new WriteAccess.Refused(e));
        }
    }

    private boolean tryToOpen() {
        try {
            store = opener.apply(folder);
        } catch (JournalInUseException e) {
            if (Files.exists(folder.retirement())) {
                throw e;
            }
            return false;
        }
        access.set(WriteAccess.HELD);
        return true;
    }

    private CommitStore open() {
        CommitStore opened = store;
        if (opened == null) {
            throw new IllegalStateException("a standby has not opened " + folder.journal());
        }
        return opened;
    }

    @Override
    public void append(long sequence, byte[] bytes) {
        open().append(sequence, bytes);
    }

    @Override
    public void saveSnapshot(Stored snapshot) {
        open().saveSnapshot(snapshot);
    }

    @Override
    public void deleteSnapshot() {
        open().deleteSnapshot();
    }

    @Override
    public List<Stored> read(long from, long to) {
        return open().read(from, to);
    }

    @Override
    public long highest() {
        return open().highest();
    }

    @Override
    public Optional<Stored> loadSnapshot() {
        return open().loadSnapshot();
    }

    @Override
    public Optional<KeyIndex> index() {
        return open() instanceof SqlCommits commits ? commits.index() : Optional.empty();
    }

    @Override
    public Optional<TrimTables> trimTables() {
        return open() instanceof SqlCommits commits ? commits.trimTables() : Optional.empty();
    }

    @Override
    public TrimSession beginTrim() {
        return ((SqlCommits) open()).beginTrim();
    }

    @Override
    public void replace(List<Stored> commits) {
        ((SqlCommits) open()).replace(commits);
    }

    @Override
    public void migrated() {
        ((SqlCommits) open()).migrated();
    }

    @Override
    public synchronized void close() {
        isClosed = true;
        notifyAll();
        Optional.ofNullable(store).ifPresent(CommitStore::close);
    }
}
