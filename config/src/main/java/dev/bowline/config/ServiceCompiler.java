package dev.bowline.config;

import static dev.bowline.config.Spelling.quote;

import dev.bowline.core.internal.definition.Work;
import dev.bowline.core.json.Json;
import dev.bowline.core.json.JsonObject;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Compiles the {@code service} of a bind or a tool: what is asked, of whom, and how the result is published. */
final class ServiceCompiler {
    private static final String ITEM = "item";

    private final ProgrammeFolder folder;
    private final Host host;

    ServiceCompiler(ProgrammeFolder folder, Host host) {
        this.folder = folder;
        this.host = host;
    }

    /** The bind's service. With no {@code unfolds}, it is a closing bind, which may not unfold. */
    JsonObject compile(Node bind, DeclaredNames scope, @Nullable UnfoldCompiler unfolds) {
        Node service = bind.require("service");
        checkKeys(service);
        JsonSchema schema = JsonSchema.read(service.get("schema"), folder);
        if (service.has("each")) {
            scope.checkFree(ITEM, service.nameOf("each"), quote("each"));
        }
        return work(service, schema, service.means("each") ? scope.and("scope name", ITEM) : scope)
                .putIfPresent("each", Expressions.read(service.get("each"), scope))
                .put("emit", emit(bind, schema, scope, unfolds))
                .build();
    }

    /** The service of an agent's tool. */
    JsonObject compileTool(Node service, DeclaredNames scope) {
        checkKeys(service);
        service.refuse("has no place in a tool, whose one result goes back to the model", "each", "emit");
        return work(service, JsonSchema.read(service.get("schema"), folder), scope)
                .build();
    }

    private static void checkKeys(Node service) {
        service.allow(Stream.concat(Work.FIELDS.stream(), Stream.of("via", "schema", "each", "emit"))
                .toArray(String[]::new));
        String work = service.exactlyOne(Work.FIELDS.toArray(String[]::new));
        if (service.has("via") && work != null && !work.equals("instruction")) {
            service.errorAtKey("via", "\"via\" names the controller for an instruction, not for " + quote(work));
        }
    }

    private JsonObject.Builder work(Node service, @Nullable JsonSchema schema, DeclaredNames scope) {
        return JsonObject.builder()
                .putIfPresent("instruction", service.get("instruction").text())
                .putIfPresent("function", service.get("function").name())
                .putIfPresent("compute", Expressions.read(service.get("compute"), scope))
                .putIfPresent("graph", service.has("graph") ? graph(service.get("graph"), scope) : null)
                .putIfPresent("via", service.get("via").name())
                .putIfPresent("schema", schema == null ? null : schema.json());
    }

    private static JsonObject emit(
            Node bind, @Nullable JsonSchema schema, DeclaredNames scope, @Nullable UnfoldCompiler unfolds) {
        Node service = bind.get("service");
        Node emit = service.get("emit").allow("writes", "unfold", "key", "carry");
        boolean isShort = unfolds != null && bind.means("when");
        Node publishing = isShort ? bind : emit;
        boolean isUnfold = emit.has("unfold");
        if (!isShort) {
            if (!bind.has("writes")) {
                service.require("emit").exactlyOne("writes", "unfold");
            }
        } else {
            emit.refuse("stands at the top of a bind that has \"when\"", "writes", "key", "carry");
            if (isUnfold) {
                bind.refuse("cannot go with \"unfold\", whose head names the fact type", "writes");
            } else if (!emit.means("writes") && !emit.means("unfold") && !service.hasMisspelt("emit")) {
                bind.require("writes");
            }
        }
        JsonObject.Builder wire = JsonObject.builder();
        if (!isUnfold) {
            wire.put("writes", publishing.get("writes").writableType())
                    .putIfPresent("key", Expressions.readValue(publishing.get("key"), scope));
        } else if (unfolds == null) {
            emit.errorAtKey("unfold", "the bind that closes an unfold cannot unfold again");
        } else if (isShort || !emit.has("writes")) {
            if (!service.means("schema")) {
                emit.errorAtKey("unfold", "an unfold needs its service to have a \"schema\"");
            }
            publishing.refuse("cannot go with \"unfold\", which stays on the request's key", "key");
            service.refuse("cannot go with \"unfold\", which needs one result", "each");
            wire.put("unfold", unfolds.compile(emit.get("unfold"), schema, scope));
        }
        return wire.putIfPresent("carry", Expressions.readAll(publishing.get("carry"), scope))
                .build();
    }

    private JsonObject graph(Node graph, DeclaredNames scope) {
        int errorsBefore = graph.diagnostics().errorCount();
        graph.allow("file", "definition", "inputs", "outputs", "pictures", "steps");
        DeclaredNames results = new DeclaredNames("result");
        JsonObject wire = JsonObject.builder()
                .put("definition", definition(graph))
                .put("inputs", inputs(graph.get("inputs"), scope))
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

    private static JsonObject inputs(Node place, DeclaredNames scope) {
        JsonObject.Builder inputs = JsonObject.builder();
        place.fields().forEach((node, expression) -> inputs.put(node, Expressions.read(expression, scope)));
        return inputs.build();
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
