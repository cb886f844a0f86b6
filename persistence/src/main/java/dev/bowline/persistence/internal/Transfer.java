package dev.bowline.persistence.internal;

import dev.bowline.core.DamagedJournalException;
import dev.bowline.core.JournalInUseException;
import dev.bowline.persistence.Verification;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.BiFunction;
import java.util.function.BiPredicate;

/**
 * Restores or moves a machine from a data folder. Either can be run again, however it ended.
 *
 * @param check verifies a copy, and throws if that will not do
 */
public record Transfer(
        FolderArchive from, String machineId, Archive to, BiFunction<MachineCut, NamedBlobs, Verification> check) {

    /** It writes nothing in the folder. */
    public Verification restore() {
        try (MachineCut source = from.cut(machineId)) {
            // A machine that has gone on since is not what the operator asked for.
            return checkEarlierCopy(source, (copy, backup) -> copy.startsWith(backup) && backup.startsWith(copy))
                    .orElseGet(() -> copy(source, () -> {}));
        }
    }

    /**
     * The folder is retired after the copy is checked and before it appears, so the two can never both be written. The mark
     * names the target, which alone can say whether a move that was killed got that far.
     */
    public Verification move() {
        to.requireUsable(machineId);
        List<MachineFolder> folders =
                from.locate(machineId).stream().map(FolderLogs.Location::folder).toList();
        List<WriterLock> locks = new ArrayList<>();
        try {
            try {
                // Held throughout, so that nothing is acknowledged in the folder after it was read.
                for (MachineFolder folder : folders) {
                    if (folder.hasHadJournal() && !Files.exists(folder.retirement())) {
                        locks.add(WriterLock.acquire(folder));
                        folder.deletePartials();
                    }
                }
                return move(folders);
            } finally {
                for (WriterLock lock : locks) {
                    lock.close();
                }
            }
        } catch (IOException e) {
            throw new UncheckedIOException("cannot move " + machineId + " from " + from + ": " + e, e);
        }
    }

    private Verification move(List<MachineFolder> folders) throws IOException {
        try (MachineCut source = from.cut(machineId)) {
            String place = to.place();
            Verification found =
                    checkEarlierCopy(source, MachineCut::startsWith).orElse(null);
            if (found == null) {
                String underWay = "it is being moved to " + place + ". If that was interrupted, run the move again";
                for (MachineFolder folder : folders) {
                    requireNoOtherMark(folder, underWay);
                }
                found = copy(source, () -> retire(folders, underWay));
            }
            retire(folders, "it was moved to " + place);
            return found;
        }
    }

    private void requireNoOtherMark(MachineFolder folder, String own) throws IOException {
        if (Files.exists(folder.retirement())) {
            String mark = Files.readString(folder.retirement()).strip();
            if (!mark.equals(own)) {
                throw new JournalInUseException(folder.path() + " cannot be moved to " + to.place() + ": " + mark);
            }
        }
    }

    private static void retire(List<MachineFolder> folders, String reason) {
        for (MachineFolder folder : folders) {
            try {
                folder.retire(reason);
            } catch (IOException e) {
                throw new UncheckedIOException("cannot write " + folder.retirement() + ": " + e, e);
            }
        }
    }

    private Optional<Verification> checkEarlierCopy(MachineCut source, BiPredicate<MachineCut, MachineCut> isCopyOf) {
        if (!to.machines().containsKey(machineId)) {
            return Optional.empty();
        }
        MachineCut there;
        try {
            there = to.cut(machineId);
        } catch (DamagedJournalException noCopy) {
            // The target itself says whether what is left of that machine is in the way.
            return Optional.empty();
        }
        try (there) {
            return isCopyOf.test(there, source) ? Optional.of(check.apply(there, new NamedBlobs())) : Optional.empty();
        }
    }

    private Verification copy(MachineCut source, Runnable beforeItAppears) {
        NamedBlobs named = new NamedBlobs();
        return to.receive(source, named, copy -> {
            Verification found = check.apply(copy, named);
            beforeItAppears.run();
            return found;
        });
    }
}
