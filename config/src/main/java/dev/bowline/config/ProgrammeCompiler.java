package dev.bowline.config;

import static java.util.Objects.requireNonNull;

import dev.bowline.core.Emission;
import dev.bowline.core.Kind;
import dev.bowline.core.json.JsonObject;
import java.util.ArrayList;
import java.util.List;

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
        root.allow(
                "pipeline",
                "title",
                "inputs",
                "knots",
                "descriptors",
                "closes_on",
                "remember_for",
                "runtime",
                "branches");
        String id = root.require("pipeline").name();
        String title = root.get("title").text();
        checkRuntime(root);
        List<Node> descriptors = root.get("descriptors").items();
        descriptors.forEach(BindKeys::checkSpelling);

        KnotCompiler knotCompiler = new KnotCompiler(folder, host);
        List<JsonObject> knots = knotCompiler.compileAll(root);
        InputCompiler inputCompiler = new InputCompiler(root.get("inputs"), folder, knotCompiler);
        BindCompiler bindCompiler = new BindCompiler(knotCompiler, new ServiceCompiler(folder, host));
        List<Emission> binds = bindCompiler.compileAll(descriptors).stream()
                .map(bind -> new Emission(Kind.DESCRIPTOR_DEFINED, null, bind))
                .toList();
        root.diagnostics().throwIfErrors();

        new Warnings(root, inputCompiler, knots, host).report(binds);
        List<Emission> definitions = new ArrayList<>();
        knots.forEach(knot -> definitions.add(new Emission(Kind.KNOT_DEFINED, null, knot)));
        inputCompiler.schedules().forEach(schedule -> definitions.add(new Emission(Kind.KNOT_DEFINED, null, schedule)));
        definitions.addAll(binds);
        return new Programme(
                requireNonNull(id),
                title,
                inputCompiler.inputs(),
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
}
