package dev.bowline.config;

import dev.bowline.core.internal.knot.BuiltIns;
import dev.bowline.core.json.Json;
import java.nio.file.Path;
import java.time.Duration;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Writes a programme in Java. It goes through the same compiler as YAML, so it gives the same definitions and the same
 * diagnostics, each with its YAML path and the line of your source. Nothing is checked before {@link #build}. Not
 * thread-safe.
 *
 * <pre>{@code
 * Programme orders = Programme.builder("orders")
 *         .bind("ship", bind -> bind
 *                 .when("order", "order.placed")
 *                 .when("paid", "payment.received", rule -> rule.sum("amount").uniqueBy("data.id"))
 *                 .condition("order != null && paid >= order.total")
 *                 .function("ship")
 *                 .writes("order.shipped"))
 *         .build();
 * }</pre>
 */
public final class ProgrammeBuilder {
    private final MappingBuilder root = new MappingBuilder();
    private final Marks start = MappingBuilder.caller();
    private @Nullable Path folder;

    ProgrammeBuilder(String id) {
        root.put("pipeline", id);
    }

    public ProgrammeBuilder title(String title) {
        root.put("title", title);
        return this;
    }

    /** The folder within which {@code schemaFile} and a graph's {@code file} are looked for. */
    public ProgrammeBuilder folder(Path directory) {
        this.folder = directory;
        return this;
    }

    /** Declares a way in, and the type of its facts. With none, any fact type may come from outside. */
    public ProgrammeBuilder input(String id, String writes) {
        return input(id, writes, input -> {});
    }

    public ProgrammeBuilder input(String id, String writes, Consumer<Input> details) {
        details.accept(new Input(root.addMapping("inputs").put("id", id).put("writes", writes)));
        return this;
    }

    /** A fact of one of these types ends its key. */
    public ProgrammeBuilder closesOn(String... factTypes) {
        root.addAll("closes_on", factTypes);
        return this;
    }

    /** How long a key stays closed, and how long a slot remembers a value of {@code unique_by}. By default, for ever. */
    public ProgrammeBuilder rememberFor(Duration span) {
        return rememberFor(KnotBuilder.written(span));
    }

    /** As {@link #rememberFor(Duration)}, written as {@code 30d}. */
    public ProgrammeBuilder rememberFor(String span) {
        root.put("remember_for", span);
        return this;
    }

    /** Adds a bind in the short form, which says with {@code when} what it waits for. Its knot has the same id. */
    public ProgrammeBuilder bind(String id, Consumer<WhenBuilder> bind) {
        bind.accept(new WhenBuilder(root.addMapping("descriptors").put("id", id)));
        return this;
    }

    /** Adds a knot that fills slots until a condition holds. */
    public ProgrammeBuilder deterministic(String id, Consumer<KnotBuilder.Deterministic> knot) {
        knot.accept(new KnotBuilder.Deterministic(
                root.addMapping("knots").put("id", id).put("strategy", BuiltIns.DETERMINISTIC)));
        return this;
    }

    /** Adds a {@code semantic_evaluator}: a knot that gathers text until it answers some questions. */
    public ProgrammeBuilder semantic(String id, Consumer<KnotBuilder.Semantic> knot) {
        knot.accept(new KnotBuilder.Semantic(root.addMapping("knots").put("id", id)));
        return this;
    }

    /** Adds an {@code agent}: a knot that holds a conversation with a model, and runs the tools that it calls. */
    public ProgrammeBuilder agent(String id, Consumer<KnotBuilder.Agent> knot) {
        knot.accept(new KnotBuilder.Agent(root.addMapping("knots").put("id", id)));
        return this;
    }

    /** Adds a knot whose strategy the host registers. */
    public ProgrammeBuilder custom(String id, String strategy, Consumer<KnotBuilder.Custom> knot) {
        knot.accept(
                new KnotBuilder.Custom(root.addMapping("knots").put("id", id).put("strategy", strategy)));
        return this;
    }

    /** Adds a bind that writes a fact for each readiness of a knot. */
    public ProgrammeBuilder emit(String id, Consumer<BindBuilder.Emit> bind) {
        bind.accept(new BindBuilder.Emit(root.addMapping("descriptors").put("id", id)));
        return this;
    }

    /** Adds a bind that gathers understandings and then makes a request. */
    public ProgrammeBuilder operator(String id, Consumer<BindBuilder.Operator> bind) {
        bind.accept(new BindBuilder.Operator(root.addMapping("descriptors").put("id", id)));
        return this;
    }

    /**
     * Compiles what has been declared so far.
     *
     * @throws ProgrammeException with every error in it
     */
    public Programme build() {
        return build(Programme.UNKNOWN_HOST);
    }

    /** As {@link #build()}, and checks the programme against what the host offers. */
    public Programme build(Host host) {
        ProgrammeFolder files = folder == null ? ProgrammeFolder.none() : ProgrammeFolder.at(folder);
        return new ProgrammeCompiler(files, host).compile(document());
    }

    /** What a YAML file would hold. */
    Node document() {
        return root.toRoot(start);
    }

    /** How an input is fed: from the command line, or on a schedule. */
    public static final class Input {
        private final MappingBuilder input;

        private Input(MappingBuilder input) {
            this.input = input;
        }

        /** A single value becomes the data {@code {name: value}}. */
        public Input field(String name) {
            input.put("field", name);
            return this;
        }

        /** The type of the fact that follows the last row of a file. */
        public Input ends(String factType) {
            input.put("ends", factType);
            return this;
        }

        /** Writes {@code {due, missed}} at these times, on the key that is the input's id; {@code 0 2 * * *} is daily at 02:00. */
        public Input cron(String schedule) {
            input.put("cron", schedule);
            return this;
        }

        /** The time zone of its {@link #cron}, such as {@code Europe/Paris}. By default it is UTC. */
        public Input zone(String name) {
            input.put("zone", name);
            return this;
        }

        /** The JSON Schema that each row must fit. */
        public Input schema(Json schema) {
            input.put("schema", schema);
            return this;
        }

        /** As {@link #schema}, from a file within the programme's {@link ProgrammeBuilder#folder}. */
        public Input schemaFile(String name) {
            input.put("schema", name);
            return this;
        }
    }
}
