package dev.bowline.config;

import dev.bowline.core.internal.knot.BuiltIns;
import dev.bowline.core.json.Json;
import java.time.Duration;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * What every knot of a {@link ProgrammeBuilder} has: what it collects, and when it forgets.
 *
 * @param <B> the kind of knot
 */
public abstract sealed class KnotBuilder<B extends KnotBuilder<B>> {
    final MappingBuilder knot;

    private KnotBuilder(MappingBuilder knot) {
        this.knot = knot;
    }

    /** The id that it had in an earlier programme, whose clews and timers it takes over. */
    public B was(String id) {
        knot.put("was", id);
        return self();
    }

    /** Fills a slot with the data of the latest fact of this type. */
    public B collect(String slot, String factType) {
        return collect(slot, factType, rule -> {});
    }

    /** Fills a slot from the facts of this type, as the rule says. */
    public B collect(String slot, String factType, Consumer<Rule> rule) {
        return slot(slot, factType, rule);
    }

    /** Fills a slot with the data of the latest fact of any of these types. */
    public B collect(String slot, List<String> factTypes) {
        return collect(slot, factTypes, rule -> {});
    }

    /** Fills a slot from the facts of any of these types, as the rule says. */
    public B collect(String slot, List<String> factTypes, Consumer<Rule> rule) {
        return slot(slot, factTypes, rule);
    }

    private B slot(String slot, Object match, Consumer<Rule> rule) {
        rule.accept(new Rule(
                knot.mapping("wind").addMapping("collect").put("as", slot).put("match", match)));
        return self();
    }

    /** Clears the clew when it is ready, which is the default. */
    public B resetOnReady() {
        return putWind("reset", "on_ready");
    }

    /** Keeps the clew when it is ready. */
    public B resetNever() {
        return putWind("reset", "never");
    }

    /** A fact of one of these types clears the clew before it is wound. */
    public B resetOn(String... factTypes) {
        knot.mapping("wind").addAll("reset_on", factTypes);
        return self();
    }

    /** A deadline from the clew's first fact, in whole milliseconds. If it passes, {@code knot.expired} is written. */
    public B timeout(Duration span) {
        return timeout(written(span));
    }

    /** As {@link #timeout(Duration)}, written as {@code 1h30m} or, in an unfold, with placeholders. */
    public B timeout(String span) {
        return putWind("timeout", span);
    }

    /** A deadline from the clew's latest fact, in whole milliseconds. */
    public B idle(Duration span) {
        return idle(written(span));
    }

    /** As {@link #idle(Duration)}, written as {@code 1h30m} or, in an unfold, with placeholders. */
    public B idle(String span) {
        return putWind("idle", span);
    }

    /** When the deadline passes, also writes a fact of this type, whose data is the filled slots. */
    public B expiresAs(String factType) {
        return putWind("expires_as", factType);
    }

    /** The span as YAML has it. One that YAML cannot have is left for the compiler to refuse. */
    static String written(Duration span) {
        if (span.isNegative() || span.isZero() || span.toNanosPart() % 1_000_000 != 0) {
            return span.toString();
        }
        return part(span.toDaysPart(), "d")
                + part(span.toHoursPart(), "h")
                + part(span.toMinutesPart(), "m")
                + part(span.toSecondsPart(), "s")
                + part(span.toMillisPart(), "ms");
    }

    private static String part(long count, String unit) {
        return count == 0 ? "" : count + unit;
    }

    final B putWind(String key, @Nullable Object value) {
        knot.mapping("wind").put(key, value);
        return self();
    }

    abstract B self();

    /** A knot whose understanding is the object of its filled slots. */
    public static final class Deterministic extends KnotBuilder<Deterministic> {
        Deterministic(MappingBuilder knot) {
            super(knot);
            knot.mapping("wind");
        }

        /** When it is ready: a CEL expression over the slots. */
        public Deterministic condition(String expression) {
            knot.put("condition", expression);
            return this;
        }

        /** A deadline at the time that this expression over the slots gives, which is evaluated after each fact. */
        public Deterministic until(String expression) {
            return putWind("until", expression);
        }

        @Override
        Deterministic self() {
            return this;
        }
    }

    /** A knot whose understanding is {@code {state, grade}}. It needs questions and a threshold. */
    public static final class Semantic extends KnotBuilder<Semantic> {
        private final MappingBuilder condition;

        Semantic(MappingBuilder knot) {
            super(knot.put("strategy", BuiltIns.SEMANTIC));
            knot.mapping("wind");
            this.condition = knot.mapping("condition");
        }

        /** Adds to what the knot wants to know. */
        public Semantic questions(String... questions) {
            condition.addAll("questions", questions);
            return this;
        }

        /** In an unfold: the placeholder of a list that holds all the questions. */
        public Semantic questionsFrom(String placeholder) {
            condition.put("questions", placeholder);
            return this;
        }

        /** The grade at which it is ready. */
        public Semantic thresholdGrade(double grade) {
            condition.putGrade("threshold_grade", grade);
            return this;
        }

        /** In an unfold: the placeholder of the threshold. */
        public Semantic thresholdGrade(String placeholder) {
            condition.put("threshold_grade", placeholder);
            return this;
        }

        /** Grades with the host's integrator, which is the default. */
        public Semantic integrateLocally() {
            return putWind("integrate", "local");
        }

        /** Sends each batch of new facts to a model. */
        public Semantic integrateThroughWorld() {
            return putWind("integrate", "through_world");
        }

        /** The most requests that one clew makes. */
        public Semantic budget(int requests) {
            return putWind("budget", requests);
        }

        /** In an unfold: the placeholder of the budget. */
        public Semantic budget(String placeholder) {
            return putWind("budget", placeholder);
        }

        /** A label on its requests and their responses, for other knots' rules. */
        public Semantic lane(String label) {
            return putWind("lane", label);
        }

        @Override
        Semantic self() {
            return this;
        }
    }

    /**
     * A knot whose understanding is {@code {answer, usage}}. Each fact that it collects is a user's message. It needs an instruction,
     * and its only deadline is {@link #idle}.
     */
    public static final class Agent extends KnotBuilder<Agent> {
        private final MappingBuilder condition;

        Agent(MappingBuilder knot) {
            super(knot.put("strategy", BuiltIns.AGENT));
            knot.mapping("wind");
            this.condition = knot.mapping("condition");
        }

        /** What the model is told before the conversation. */
        public Agent instruction(String text) {
            condition.put("instruction", text);
            return this;
        }

        /** The model, if not the default one. */
        public Agent via(String model) {
            condition.put("via", model);
            return this;
        }

        /** The JSON Schema that the final answer must fit. */
        public Agent schema(Json schema) {
            condition.put("schema", schema);
            return this;
        }

        /** The final answer must fit this record or bean, whose schema is derived as in {@link ToolBuilder#parameters(Class)}. */
        public Agent schema(Class<?> answer) {
            condition.putSchemaOf("schema", answer);
            return this;
        }

        /** As {@link #schema(Json)}, from a file within the programme's {@link ProgrammeBuilder#folder}. */
        public Agent schemaFile(String name) {
            condition.put("schema", name);
            return this;
        }

        /** Adds a tool. The model reads the description to learn when to call it. */
        public Agent tool(String name, String description, Consumer<ToolBuilder> tool) {
            tool.accept(new ToolBuilder(
                    condition.addMapping("tools").put("name", name).put("description", description)));
            return this;
        }

        /** Adds a tool that calls the host's function of the same name, which takes this record or bean. */
        public Agent tool(String name, String description, Class<?> arguments) {
            return tool(name, description, arguments, tool -> {});
        }

        /** As {@link #tool(String, String, Class)}, with more, such as {@code ToolBuilder::approve}. */
        public Agent tool(String name, String description, Class<?> arguments, Consumer<ToolBuilder> more) {
            return tool(
                    name,
                    description,
                    tool -> more.accept(tool.parameters(arguments).function(name)));
        }

        /** Adds all the tools of an MCP server in the host's settings. */
        public Agent mcp(String server) {
            return mcp(server, tools -> {});
        }

        public Agent mcp(String server, Consumer<ToolBuilder.Mcp> tools) {
            tools.accept(new ToolBuilder.Mcp(condition.addMapping("tools").put("mcp", server)));
            return this;
        }

        /** The most calls of the model in one turn. */
        public Agent budget(int calls) {
            return putWind("budget", calls);
        }

        /** How many finished turns it remembers. */
        public Agent keep(int turns) {
            return putWind("keep", turns);
        }

        @Override
        Agent self() {
            return this;
        }
    }

    /** A knot of the host's own strategy, which gets its settings unchecked. Values are records, maps, lists or scalars. */
    public static final class Custom extends KnotBuilder<Custom> {
        Custom(MappingBuilder knot) {
            super(knot);
        }

        /** A setting under {@code wind}. */
        public Custom wind(String key, @Nullable Object value) {
            return putWind(key, value);
        }

        public Custom condition(Object value) {
            knot.put("condition", value);
            return this;
        }

        @Override
        Custom self() {
            return this;
        }
    }

    /** Which facts fill a slot, and with what. By default it holds all the data of the latest. */
    public static final class Rule {
        private final MappingBuilder rule;

        Rule(MappingBuilder rule) {
            this.rule = rule;
        }

        /** The name that the slot had in an earlier programme, whose values it takes over. */
        public Rule was(String slot) {
            return put("was", slot);
        }

        /** Takes this field of the data, not the whole. */
        public Rule field(String name) {
            return put("field", name);
        }

        /** Takes the value of this expression. Like the rule's others, it sees {@code data}, {@code factType} and the slots. */
        public Rule value(String expression) {
            return put("value", expression);
        }

        /** Holds the latest value, which is the default. */
        public Rule latest() {
            return put("reduce", "latest");
        }

        /** Holds a list of the values. */
        public Rule append() {
            return put("reduce", "append");
        }

        /** With {@link #append}, holds only the newest values. */
        public Rule keep(int newest) {
            return put("keep", newest);
        }

        /** In an unfold: the placeholder of how many to keep. */
        public Rule keep(String placeholder) {
            return put("keep", placeholder);
        }

        /** Holds the number of facts. Only for a deterministic knot. */
        public Rule count() {
            return put("reduce", "count");
        }

        /** Holds the total of this field. Only for a deterministic knot. */
        public Rule sum(String field) {
            return sum().field(field);
        }

        /** Holds the total of what {@link #value} gives. Only for a deterministic knot. */
        public Rule sum() {
            return put("reduce", "sum");
        }

        /** Keeps the slot through a readiness and an expiry. Only for a deterministic knot. */
        public Rule standing() {
            return put("standing", true);
        }

        /** Passes over a fact for which this expression gives a value that the slot has seen. Only for a deterministic knot. */
        public Rule uniqueBy(String expression) {
            return put("unique_by", expression);
        }

        /** With {@link #append}, orders the list by the time that this expression gives. Only for a deterministic knot. */
        public Rule by(String expression) {
            return put("by", expression);
        }

        /** With {@link #by}, holds only what is at most this much older than the newest. */
        public Rule within(Duration span) {
            return within(written(span));
        }

        /** As {@link #within(Duration)}, written as {@code 1h30m}. */
        public Rule within(String span) {
            return put("within", span);
        }

        /** Accepts only facts whose field equals this text, number, boolean or null. */
        public Rule where(String field, @Nullable Object equals) {
            rule.addMapping("where").put("field", field).put("equals", equals);
            return this;
        }

        /** Accepts only facts whose field is missing or differs. */
        public Rule whereNot(String field, @Nullable Object equals) {
            rule.addMapping("where").put("field", field).put("not_equals", equals);
            return this;
        }

        /** YAML's {@code if}: accepts only facts for which this CEL expression holds. */
        public Rule when(String expression) {
            return put("if", expression);
        }

        private Rule put(String key, Object value) {
            rule.put(key, value);
            return this;
        }
    }
}
