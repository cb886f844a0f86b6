package dev.bowline.app;

import dev.bowline.persistence.Journals;
import dev.bowline.persistence.Verification;
import java.io.PrintWriter;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Spec;

@Command(
        name = "verify",
        description =
                "Check a journal's checksums and density, replay it against its log, and check its blobs and partitions.")
final class VerifyCommand implements Callable<Integer> {
    @Spec
    private CommandSpec spec;

    @Mixin
    private JournalOptions data;

    @Mixin
    private Plugins plugins;

    @Override
    public Integer call() {
        Journals journals = data.told(data.journals()).with(plugins.strategies());
        String id = data.machineIn(journals);
        return report(id, journals.verify(id));
    }

    private int report(String machineId, Verification found) {
        PrintWriter err = spec.commandLine().getErr();
        warn(found, err);
        found.diverged().forEach(err::println);
        found.badBlobs().forEach(err::println);
        if (!found.diverged().isEmpty() || !found.badBlobs().isEmpty()) {
            return Main.DEFECT;
        }
        spec.commandLine().getOut().println(machineId + " is sound: " + describe(found));
        return Main.OK;
    }

    /** Says what a command has made, and warns of all that a check of that found. */
    static int reportCopy(CommandSpec spec, String deed, Verification found, String more) {
        PrintWriter err = spec.commandLine().getErr();
        warn(found, err);
        found.diverged().forEach(problem -> err.println("warning: " + problem));
        found.badBlobs().forEach(problem -> err.println("warning: " + problem));
        spec.commandLine().getOut().println(deed + ": " + describe(found) + more);
        return Main.OK;
    }

    private static void warn(Verification found, PrintWriter err) {
        found.overruled()
                .forEach(place ->
                        err.println("warning: the log stands where this release would derive otherwise: " + place));
        found.unchecked()
                .forEach(knot -> err.println(
                        "warning: " + knot + ", as it must here if its strategy or integrator is the host's own"));
        found.badSnapshot()
                .ifPresent(reason ->
                        err.println("warning: the next start will replay the log without its snapshot: " + reason));
    }

    private static String describe(Verification found) {
        return Summary.count(found.tuples(), "tuple") + " in " + Summary.count(found.commits(), "commit") + ", "
                + Summary.count(found.blobs() - found.badBlobs().size(), "blob")
                + (found.checkpoints() == 0
                        ? ""
                        : ", " + Summary.count(found.checkpoints(), "checkpoint") + " of the state, "
                                + Summary.count(found.keptRequests(), "kept request"))
                + (found.firstOffset() == 0 ? "" : TrimCommand.start(found.firstOffset()));
    }
}
