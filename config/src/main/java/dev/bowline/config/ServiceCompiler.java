package dev.bowline.config;

import static dev.bowline.config.Spelling.quote;

import dev.bowline.core.internal.definition.Work;
import dev.bowline.core.json.Json;
import dev.bowline.core.json.JsonObject;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Compiles a bind's {@code service}: what is asked, of whom, and how the result is published. */
final class ServiceCompiler {

    private final ProgrammeFolder folder;
    private final Host host;

    ServiceCompiler(ProgrammeFolder folder, Host host) {
        this.folder = folder;
        this.host = host;
    }

    /** With no {@code unfolds}, this is the service of a closing bind, which may not unfold. */
    JsonObject compile(Node service, DeclaredNames scope, @Nullable UnfoldCompiler unfolds) {
        service.allow(Stream.concat(Work.FIELDS.stream(), Stream.of("via", "schema", "emit"))
                .toArray(String[]::new));
        String work = service.exactlyOne(Work.FIELDS.toArray(String[]::new));
        if (service.has("via") && work != null && !work.equals("instruction")) {
            service.errorAtKey("via", "\"via\" names the controller for an instruction, not for " + quote(work));
        }
        JsonSchema schema = JsonSchema.read(service.get("schema"), folder);
        return JsonObject.builder()
                .putIfPresent("instruction", service.get("instruction").text())
                .putIfPresent("function", service.get("function").name())
                .putIfPresent("compute", Expressions.read(service.get("compute"), scope))
                .putIfPresent("graph", service.has("graph") ? graph(service.get("graph"), scope) : null)
                .putIfPresent("via", service.get("via").name())
                .putIfPresent("schema", schema == null ? null : schema.json())
                .put("emit", emit(service, schema, scope, unfolds))
                .build();
    }

    private static JsonObject emit(
            Node service, @Nullable JsonSchema schema, DeclaredNames scope, @Nullable UnfoldCompiler unfolds) {
        Node emit = service.require("emit").allow("writes", "unfold", "key", "carry");
        JsonObject.Builder wire = JsonObject.builder();
        if (!"unfold".equals(emit.exactlyOne("writes", "unfold"))) {
            wire.put("writes", emit.get("writes").writableType())
                    .putIfPresent("key", Expressions.read(emit.get("key"), scope));
        } else if (unfolds == null) {
            emit.errorAtKey("unfold", "the bind that closes an unfold cannot unfold again");
        } else {
            if (!service.has("schema") && !service.hasMisspelt("schema")) {
                emit.errorAtKey("unfold", "an unfold needs its service to have a \"schema\"");
            }
            if (emit.has("key")) {
                emit.errorAtKey("key", "\"key\" cannot go with \"unfold\", which stays on the request's key");
            }
            wire.put("unfold", unfolds.compile(emit.get("unfold"), schema, scope));
        }
        return wire.putIfPresent("carry", emit.has("carry") ? Expressions.readAll(emit.get("carry"), scope) : null)
                .build();
    }

    private JsonObject graph(Node graph, DeclaredNames scope) {
        int errorsBefore = graph.diagnostics().errorCount();
        graph.allow("file", "definition", "inputs", "outputs", "pictures", "steps");
        DeclaredNames results = new DeclaredNames("result");
        JsonObject wire = JsonObject.builder()
                .put("definition", definition(graph))
                .put("inputs", Expressions.readAll(graph.get("inputs"), scope))
                .put("outputs", sinks(graph.get("outputs"), results))
                .putIfPresent("pictures", graph.has("pictures") ? sinks(graph.get("pictures"), results) : null)
                .putIfPresent("steps", graph.get("steps").count())
                .build();
        if (graph.diagnostics().errorCount() > errorsBefore) {
            return wire;
        } else if (results.all().isEmpty()) {
            graph.error("the graph gives nothing; name some \"outputs\" or \"pictures\"");
        } else {
            host.graphProblems(wire).forEach(graph::error);
        }
        return wire;
    }

    private @Nullable Json definition(Node graph) {
        String form = graph.exactlyOne("file", "definition");
        if (form == null) {
            return null;
        }
        Node place = graph.get(form);
        Json definition = form.equals("file") ? folder.embed(place) : place.value();
        if (definition != null && !(definition instanceof JsonObject)) {
            place.error("a graph is an object with \"nodes\", not " + definition.describe());
        }
        return definition;
    }

    private static JsonObject sinks(Node place, DeclaredNames results) {
        JsonObject.Builder sinks = JsonObject.builder();
        place.fields().forEach((result, node) -> {
            results.declare(result, node);
            sinks.put(result, node.name());
        });
        return sinks.build();
    }
}
