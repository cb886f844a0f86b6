package dev.bowline.app;

import static java.util.Objects.requireNonNull;

import dev.bowline.core.Strategies;
import dev.bowline.core.json.Json;
import dev.bowline.core.json.JsonArray;
import dev.bowline.core.json.JsonObject;
import dev.bowline.core.reading.CauseFinder;
import dev.bowline.core.reading.LogReader;
import dev.bowline.core.reading.Reading;
import dev.bowline.files.BadInput;
import dev.bowline.files.InputFile;
import dev.bowline.files.JsonLines;
import dev.bowline.persistence.Journal;
import dev.bowline.persistence.Journals;
import java.io.IOException;
import java.io.PrintWriter;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.concurrent.Callable;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;

@Command(name = "explain", description = "Say what each knot and bind did and is waiting for, or why a tuple is there.")
final class ExplainCommand implements Callable<Integer> {
    private static final int LINES_MAX = 100;

    @Spec
    private CommandSpec spec;

    @Parameters(
            arity = "0..1",
            paramLabel = "FILE.jsonl",
            description = "A log, in place of --data; - for standard input.")
    private @Nullable String file;

    @Mixin
    private JournalOptions data;

    @Option(names = "--key", paramLabel = "KEY", description = "Explain only this key.")
    private @Nullable String key;

    @Option(names = "--offset", paramLabel = "N", description = "Give the chain of causes of this tuple.")
    private @Nullable Long offset;

    @Mixin
    private Plugins plugins;

    @Option(names = "--json", description = "Print JSON, with nothing left out.")
    private boolean json;

    @Override
    public Integer call() throws IOException {
        if ((file != null) == data.namesAJournal()) {
            throw new BadInput("explain needs either --data DIR or a FILE.jsonl");
        }
        PrintWriter out = spec.commandLine().getOut();
        Strategies strategies = plugins.strategies();
        if (file == null && key == null && offset == null) {
            explainEachLog(data.journals().with(strategies), out);
        } else if (file == null) {
            try (Journal journal = data.open(strategies, key)) {
                if (offset == null) {
                    print(journal.explain(key), out);
                } else {
                    print(chain(() -> journal.causes(requireNonNull(offset))), out);
                }
            }
        } else if (offset == null) {
            LogReader reader = new LogReader(strategies, key);
            read(file, reader::acceptLine);
            try {
                print(reader.reading(), out);
            } catch (IllegalArgumentException e) {
                throw BadInput.at(file, 0, e.getMessage());
            }
        } else {
            CauseFinder finder = new CauseFinder(strategies, offset);
            read(file, finder::acceptLine);
            print(chain(finder::chain), out);
            if (finder.lacksState()) {
                spec.commandLine()
                        .getErr()
                        .println(
                                "warning: the log has no checkpoint, and lacks the definitions and the state from before its start. So these causes are guesses, and what seems submitted may be a bind's");
            }
        }
        return Main.OK;
    }

    private void explainEachLog(Journals journals, PrintWriter out) {
        List<String> logs = journals.logsOf(data.machineIn(journals));
        for (String id : logs) {
            try (Journal journal = journals.open(id)) {
                Reading reading = journal.explain(null);
                if (logs.size() == 1) {
                    print(reading, out);
                } else if (json) {
                    out.println(reading.toJson().with("partition", id));
                } else {
                    line(out, id + ":");
                    print(reading, out);
                    out.println();
                }
            }
        }
    }

    private static void read(String file, Consumer<Json> action) throws IOException {
        try (InputFile log = InputFile.of(file)) {
            JsonLines.read(log.file(), log.name(), (value, line) -> action.accept(value));
        }
    }

    private static List<CauseFinder.Step> chain(Supplier<List<CauseFinder.Step>> search) {
        try {
            return search.get();
        } catch (IllegalArgumentException e) {
            throw new BadInput("--offset: " + e.getMessage());
        }
    }

    private void print(Reading reading, PrintWriter out) {
        if (json) {
            out.println(reading.toJson());
            return;
        }
        line(
                out,
                (reading.finished() ? "Finished" : "Unfinished") + " after " + Summary.count(reading.tuples(), "tuple")
                        + (key == null ? "" : ", on key " + key));
        for (Reading.Activity did : reading.activity()) {
            String rejections = did.rejected() == 0
                    ? ""
                    : ", rejected " + Summary.count(did.rejected(), "time") + " (" + did.lastRejection() + ")";
            line(
                    out,
                    did.knot()
                            ? "  knot " + did.id() + " wound " + Summary.count(did.heard(), "fact") + " and was ready "
                                    + Summary.count(did.acted(), "time")
                            : "  bind " + did.id() + " heard readiness " + Summary.count(did.heard(), "time")
                                    + " and acted " + Summary.count(did.acted(), "time") + rejections);
        }
        List<String> open = reading.describe(LINES_MAX);
        if (!open.isEmpty()) {
            out.println();
        }
        open.forEach(out::println);
    }

    private void print(List<CauseFinder.Step> chain, PrintWriter out) {
        if (json) {
            List<JsonObject> steps = chain.stream()
                    .map(step -> step.tuple().toJson().toBuilder()
                            .put("causes", step.causes())
                            .putIfPresent("log", step.log())
                            .putIfPresent("source", step.source())
                            .putIfPresent(
                                    "cut",
                                    step.cut() == null ? null : step.cut().toJson())
                            .build())
                    .toList();
            out.println(JsonObject.of("offset", offset, "chain", JsonArray.copyOf(steps)));
            return;
        }
        String log = null;
        for (CauseFinder.Step step : chain) {
            if (!Objects.equals(log, step.log())) {
                log = step.log();
                line(out, log + ":");
            }
            CauseFinder.Place source = step.source();
            String keyLabel =
                    step.tuple().key() == null ? "" : "[" + step.tuple().key() + "] ";
            line(
                    out,
                    String.format(
                            Locale.ROOT,
                            "%8d  %s%s  <- %s%s",
                            step.tuple().offset(),
                            keyLabel,
                            step.label(),
                            source == null ? causes(step.causes()) : source.offset() + " in " + source.log(),
                            cut(step.cut())));
        }
    }

    private static String cut(CauseFinder.@Nullable Cut cut) {
        return cut == null
                ? ""
                : "  (cut: it goes back to " + cut.offset() + ", and "
                        + Objects.requireNonNullElse(cut.log(), "the log") + " starts at " + cut.firstOffset() + ")";
    }

    private static String causes(List<Long> offsets) {
        if (offsets.size() > 8) {
            return offsets.size() + " tuples from " + offsets.get(0) + " to " + offsets.get(offsets.size() - 1);
        }
        return offsets.isEmpty()
                ? "submitted"
                : offsets.stream().map(String::valueOf).collect(Collectors.joining(", "));
    }

    private static void line(PrintWriter out, String text) {
        out.println(text.replaceAll("\\p{Cc}", " "));
    }
}
