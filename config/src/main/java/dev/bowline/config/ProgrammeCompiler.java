package dev.bowline.config;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.bowline.core.Emission;
import dev.bowline.core.Kind;
import dev.bowline.core.internal.definition.Definition;
import dev.bowline.core.json.Json;
import dev.bowline.core.json.JsonObject;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** Compiles the top level of one programme. */
final class ProgrammeCompiler {
    /** The most that a programme may come to as JSON, with its aliases expanded and its files embedded. */
    static final int WEIGHT_MAX = 16 << 20;

    static final String TOO_HEAVY = "more than " + (WEIGHT_MAX >> 20) + " MiB";

    private final ProgrammeFolder folder;
    private final Host host;

    ProgrammeCompiler(ProgrammeFolder folder, Host host) {
        this.folder = folder;
        this.host = host;
    }

    Programme compile(Node root) {
        root.allow("pipeline", "title", "inputs", "knots", "descriptors", "closes_on", "runtime", "branches");
        String id = root.require("pipeline").name();
        String title = root.get("title").text();
        checkRuntime(root);
        List<Programme.Input> inputs = inputs(root.get("inputs"));

        KnotCompiler knotCompiler = new KnotCompiler(host);
        List<JsonObject> knots = knotCompiler.compileAll(root);
        BindCompiler bindCompiler = new BindCompiler(knotCompiler, new ServiceCompiler(folder, host));
        List<Emission> binds = root.get("descriptors").items().stream()
                .map(bind -> new Emission(Kind.DESCRIPTOR_DEFINED, null, bindCompiler.compile(bind)))
                .toList();
        root.diagnostics().throwIfErrors();

        new Warnings(root, inputs, host)
                .report(binds.stream().map(Definition::parse).toList());
        List<Emission> definitions = new ArrayList<>();
        knots.forEach(knot -> definitions.add(new Emission(Kind.KNOT_DEFINED, null, knot)));
        definitions.addAll(binds);
        return new Programme(
                requireNonNull(id),
                title,
                inputs,
                definitions,
                root.diagnostics().warnings());
    }

    /** These keys of the Nest format choose among runtimes and branches, of which Bowline has one each. */
    private static void checkRuntime(Node root) {
        Node runtime = root.get("runtime").allow("mode", "isolation");
        runtime.get("mode").only("single-thread");
        runtime.get("isolation").only("declared-only");
        for (Node branch : root.get("branches").items()) {
            branch.allow("id", "role").require("id").only("main");
            branch.get("role").text();
        }
    }

    private List<Programme.Input> inputs(Node list) {
        List<Programme.Input> inputs = new ArrayList<>();
        DeclaredNames ids = new DeclaredNames("input");
        for (Node input : list.items()) {
            input.allow("id", "writes", "field", "ends", "schema");
            String id = ids.declare(input.require("id"));
            String writes = input.require("writes").writableType();
            String field = requireNonNullElse(input.get("field").name(), "value");
            String ends = input.get("ends").writableType();
            Optional<Json> schema = Optional.ofNullable(JsonSchema.read(input.get("schema"), folder))
                    .map(JsonSchema::json);
            if (id != null && writes != null) {
                inputs.add(new Programme.Input(id, writes, field, Optional.ofNullable(ends), schema));
            }
        }
        return inputs;
    }
}
