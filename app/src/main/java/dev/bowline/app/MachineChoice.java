package dev.bowline.app;

import com.typesafe.config.Config;
import dev.bowline.config.Programme;
import dev.bowline.core.DamagedJournalException;
import dev.bowline.files.BadInput;
import dev.bowline.persistence.Journals;
import java.io.PrintWriter;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The machine that {@code run}, {@code serve} and {@code validate} take for a programme, in a data folder or a database. */
record MachineChoice(Path folder, Config settings, String id) {
    /** A log does not hold its programme's id, so an import cannot have known it. */
    static MachineChoice of(Path folder, Config settings, @Nullable String machineId, Programme programme) {
        MachineChoice own = new MachineChoice(folder, settings, machineId == null ? programme.id() : machineId);
        MachineChoice imported = new MachineChoice(folder, settings, ImportCommand.DEFAULT_ID);
        // The folder is asked first, since a start must not need its database to be within reach.
        return machineId == null && !own.hasFolder() && imported.hasFolder() && imported.exists() && !own.exists()
                ? imported
                : own;
    }

    /** Refuses what cannot be a data folder, before a start would write in it. */
    static Path dataFolder(Path folder) {
        if (Files.exists(folder) && !Files.isDirectory(folder)) {
            throw BadInput.at(folder, 0, "--data must be a folder");
        }
        List<String> unused = machinesIn(folder);
        return folder;
    }

    private static List<String> machinesIn(Path folder) {
        try {
            return BadInput.ifRefused(Journals.in(folder)::machines);
        } catch (DamagedJournalException | UncheckedIOException e) {
            // It may be another machine's trouble. If it is this one's, the start says so.
            return List.of();
        }
    }

    static BadInput noMachine(Journals journals, String id, List<String> ids) {
        String others = ids.isEmpty() ? "" : "; choose one with --machine: " + ids;
        return BadInput.at(journals, 0, "there is no machine " + id + " here" + others);
    }

    boolean isInDatabase() {
        return !settings.getString("bowline.journal.url").isEmpty();
    }

    Journals journals() {
        return isInDatabase() ? JournalOptions.database(settings) : Journals.in(folder);
    }

    Path ownFolder() {
        return BadInput.ifRefused(() -> Journals.folderOf(folder, id));
    }

    private boolean hasFolder() {
        return Files.exists(ownFolder());
    }

    private boolean exists() {
        return isInDatabase() ? BadInput.ifRefused(journals()::machines).contains(id) : hasFolder();
    }

    void requireJournal() {
        List<String> ids = BadInput.ifRefused(journals()::machines);
        if (!ids.contains(id)) {
            throw noMachine(journals(), id, ids);
        }
    }

    /** A misspelt {@code pipeline} or {@code --machine} would otherwise leave the real machine idle with no word. */
    void noteIfNew(PrintWriter err) {
        List<String> others = isInDatabase() || hasFolder() ? List.of() : machinesIn(folder);
        if (!others.isEmpty()) {
            err.println("note: " + id + " is a new machine in " + folder + ", beside " + others);
        }
    }
}
