package dev.bowline.persistence.internal;

import static java.util.Objects.requireNonNull;

import dev.bowline.persistence.Verification;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Function;

/** A data folder, with a folder for each machine. A new one is built under a hidden name, and appears whole or not at all. */
public record FolderArchive(Path data) implements Archive {
    @Override
    public List<String> logIds() {
        if (Files.exists(new MachineFolder(data).journal())) {
            throw new IllegalArgumentException(data + ": this is one machine's folder; give the data folder above it");
        }
        return machines().stream().map(MachineFolder::machineId).toList();
    }

    public List<MachineFolder> machines() {
        try {
            return Files.isDirectory(data) ? MachineFolder.allIn(data) : List.of();
        } catch (IOException e) {
            throw new UncheckedIOException("cannot read " + data + ": " + e, e);
        }
    }

    @Override
    public JournalReader read(String logId) {
        return new JournalReader(MachineFolder.of(data, logId));
    }

    @Override
    public Verification receive(JournalReader source, NamedBlobs named, Function<JournalReader, Verification> verify) {
        return create(source.machineId(), verify, staged -> {
            SqliteStore store = SqliteStore.forWriting(staged);
            try (JournalReader copy = new JournalReader(source.machineId(), store, staged.blobs())) {
                // The blobs come second, so all that the journal names are there.
                store.fill(commits -> source.copyTo(commits, named, staged.blobs()::put));
                copy.updateIndex(store.highest());
            }
        });
    }

    /** Makes a new machine's folder, which appears once it has been filled and verified. */
    public Verification create(
            String machineId, Function<JournalReader, Verification> verify, Consumer<MachineFolder> fill) {
        MachineFolder target = MachineFolder.of(data, machineId);
        try (PartialFolder partial = stage(target)) {
            MachineFolder staged = partial.machine();
            fill.accept(staged);
            Verification found;
            try (JournalReader copy = new JournalReader(staged)) {
                found = verify.apply(copy);
            }
            Files.move(staged.path(), target.path(), StandardCopyOption.ATOMIC_MOVE);
            DurableFiles.sync(requireNonNull(target.path().toAbsolutePath().getParent()));
            return found;
        } catch (IOException e) {
            throw new UncheckedIOException("cannot write " + target.path() + ": " + e, e);
        }
    }

    private PartialFolder stage(MachineFolder target) throws IOException {
        PartialFolder.clearAbandoned(data);
        if (Files.exists(target.path())) {
            throw new IllegalArgumentException(target.path() + " exists already, and is never overwritten");
        } else if (Files.exists(data) && !Files.isDirectory(data)) {
            throw new IllegalArgumentException(data + " is not a folder");
        }
        return new PartialFolder(target);
    }

    @Override
    public String toString() {
        return data.toString();
    }
}
