package dev.bowline.config;

import static java.util.Objects.requireNonNullElse;

import dev.bowline.core.Emission;
import dev.bowline.core.internal.definition.Definition;
import dev.bowline.core.internal.knot.BuiltIns;
import dev.bowline.core.json.Json;
import dev.bowline.core.json.JsonNull;
import dev.bowline.core.json.JsonObject;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/** A compiled programme: its knots and binds as definitions for the log. Immutable, and safe to share. */
public final class Programme {
    static final Host UNKNOWN_HOST = new Host() {};

    /**
     * A named way in. A value given for it becomes the fact {@code writes {field: value}}.
     *
     * @param ends the type of the fact that follows the last row of a file
     * @param schema the JSON Schema that the data of each fact fed from the command line must fit
     * @param schedule when the machine itself writes such a fact, on the key that is the input's id
     */
    public record Input(
            String id,
            String writes,
            String field,
            Optional<String> ends,
            Optional<Json> schema,
            Optional<Schedule> schedule) {
        /** An input with no schedule. */
        public Input(String id, String writes, String field, Optional<String> ends, Optional<Json> schema) {
            this(id, writes, field, ends, schema, Optional.empty());
        }
    }

    /** An input's {@code cron} and {@code zone}, as they were written. The zone is {@code UTC} if none was. */
    public record Schedule(String cron, String zone) {}

    private final String id;
    private final @Nullable String title;
    private final List<Input> inputs;
    private final List<Emission> definitions;
    private final List<Diagnostic> warnings;

    Programme(
            String id,
            @Nullable String title,
            List<Input> inputs,
            List<Emission> definitions,
            List<Diagnostic> warnings) {
        this.id = id;
        this.title = title;
        this.inputs = List.copyOf(inputs);
        this.definitions = List.copyOf(definitions);
        this.warnings = List.copyOf(warnings);
    }

    /**
     * Compiles a YAML file, or the {@code pipeline.yaml} in a folder. The schemas and graphs that it names are read
     * from the same folder, and embedded.
     *
     * @throws ProgrammeException if a file cannot be read, or holds errors
     */
    public static Programme load(Path fileOrFolder) {
        return load(fileOrFolder, UNKNOWN_HOST);
    }

    /** As {@link #load(Path)}, and checks the programme against what the host offers. */
    public static Programme load(Path fileOrFolder, Host host) {
        Path file = ProgrammeFolder.programmeAt(fileOrFolder);
        ProgrammeFolder folder = ProgrammeFolder.at(file.resolveSibling(""));
        return new ProgrammeCompiler(folder, host).compile(YamlReader.read(file.toString(), folder.read(file)));
    }

    /**
     * Compiles a YAML file on the class path, such as {@code orders/pipeline.yaml}, through the thread's context class
     * loader. The schemas and graphs that it names are read from beside it.
     *
     * @throws ProgrammeException if a resource is missing, or holds errors
     */
    public static Programme loadResource(String name) {
        return loadResource(
                name,
                requireNonNullElse(Thread.currentThread().getContextClassLoader(), Programme.class.getClassLoader()));
    }

    /** As {@link #loadResource(String)}, through this class loader. */
    public static Programme loadResource(String name, ClassLoader loader) {
        Path file = Path.of(name.replaceFirst("^/", ""));
        ProgrammeFolder folder = ProgrammeFolder.aroundResource(file, loader);
        return new ProgrammeCompiler(folder, UNKNOWN_HOST).compile(YamlReader.read(name, folder.read(file)));
    }

    /** Begins a programme that is written in Java. The id is what YAML calls {@code pipeline}. */
    public static ProgrammeBuilder builder(String id) {
        return new ProgrammeBuilder(id);
    }

    /**
     * Compiles YAML text. It has no folder, so its schemas and graphs must be inline.
     *
     * @throws ProgrammeException if it holds errors
     */
    public static Programme parse(String yaml) {
        return new ProgrammeCompiler(ProgrammeFolder.none(), UNKNOWN_HOST).compile(YamlReader.read("<text>", yaml));
    }

    /** The value of {@code pipeline}. */
    public String id() {
        return id;
    }

    public Optional<String> title() {
        return Optional.ofNullable(title);
    }

    /** The declared inputs. If there are none, any fact type may come from outside. */
    public List<Input> inputs() {
        return inputs;
    }

    /** One submission: the knots, {@code closes_on}, the schedules, then the descriptors, all on key null. */
    public List<Emission> definitions() {
        return definitions;
    }

    /** What compiles but is probably a mistake, in the order of the file. */
    public List<Diagnostic> warnings() {
        return warnings;
    }

    /** The fields of an input's facts that its schema or a collect rule names, in alphabetical order. */
    public Set<String> fieldsOf(Input input) {
        Set<String> names = new TreeSet<>();
        if (input.schema().orElse(JsonNull.NULL).path("properties") instanceof JsonObject properties) {
            names.addAll(properties.names());
        }
        for (Emission definition : definitions) {
            if (Definition.parse(definition).body() instanceof Definition.Listen knot) {
                BuiltIns.fieldsRead(knot.config(), input.writes()).forEach(names::add);
            }
        }
        return names;
    }

    @Override
    public String toString() {
        return "Programme[" + id + "]";
    }
}
