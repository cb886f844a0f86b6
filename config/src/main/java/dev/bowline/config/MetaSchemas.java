package dev.bowline.config;

import static dev.bowline.config.Spelling.quote;

import com.networknt.schema.InputFormat;
import com.networknt.schema.SchemaLocation;
import com.networknt.schema.SchemaRegistry;
import com.networknt.schema.SchemaRegistryConfig;
import com.networknt.schema.SpecificationVersion;
import com.networknt.schema.dialect.Dialects;
import com.networknt.schema.path.NodePath;
import com.networknt.schema.regex.RegularExpressions;
import dev.bowline.core.internal.Regex;
import dev.bowline.core.json.JsonArray;
import dev.bowline.core.json.JsonString;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Stream;

/** Checks a schema against the meta-schema of its draft. These come with the validator, so nothing is fetched. */
final class MetaSchemas {
    private static final SpecificationVersion DEFAULT_DRAFT = SpecificationVersion.DRAFT_2020_12;
    private static final List<String> TYPES =
            List.of("object", "array", "string", "number", "integer", "boolean", "null");
    private static final Set<String> KEYWORDS = new TreeSet<>(Stream.of(Dialects.getDraft202012(), Dialects.getDraft4())
            .flatMap(dialect -> dialect.getKeywords().keySet().stream())
            .toList());

    private static final SchemaRegistry REGISTRY = SchemaRegistry.withDefaultDialect(
            DEFAULT_DRAFT,
            registry -> registry.schemaRegistryConfig(SchemaRegistryConfig.builder()
                    .formatAssertionsEnabled(true)
                    .regularExpressionFactory(pattern -> compile(pattern)::isFoundIn)
                    .locale(Locale.ENGLISH)
                    .build()));

    private MetaSchemas() {}

    /** Whether the mapping there is valid JSON Schema. If not, each wrong place is reported once. */
    static boolean accept(Node schema) {
        Optional<SpecificationVersion> draft = draft(schema.get("$schema"));
        if (draft.isEmpty()) {
            return false;
        }
        var errors = REGISTRY.getSchema(SchemaLocation.of(draft.get().getDialectId()))
                .validate(String.valueOf(schema.value()), InputFormat.JSON);
        // A wrong part also fails every alternative around it; the innermost place is the one to mend.
        Set<NodePath> explained = new HashSet<>();
        for (var error : errors) {
            for (NodePath up = error.getInstanceLocation().getParent(); up != null; up = up.getParent()) {
                explained.add(up);
            }
        }
        for (var error : errors) {
            if (explained.add(error.getInstanceLocation())) {
                Node place = descend(schema, error.getInstanceLocation());
                place.error("not valid JSON Schema: " + cause(place, error.getMessage()));
            }
        }
        return errors.isEmpty();
    }

    /** Why no value could be checked against this pattern, if none could. */
    static Optional<String> problemWith(String pattern) {
        try {
            compile(pattern);
            return Optional.empty();
        } catch (IllegalArgumentException e) {
            return Optional.of(
                    "not a usable pattern: " + String.valueOf(e.getMessage()).replaceAll("\\p{Cc}", " "));
        }
    }

    private static Regex compile(String pattern) {
        return Regex.ofEcmaScript(RegularExpressions.replaceLongformCharacterProperties(pattern));
    }

    static boolean isKnown(String keyword) {
        return KEYWORDS.contains(keyword) || keyword.equals("example");
    }

    /** The keyword that this unknown one is a slip away from. */
    static Optional<String> misspelling(String keyword) {
        return isKnown(keyword) ? Optional.empty() : Spelling.nearest(keyword, KEYWORDS);
    }

    private static Optional<SpecificationVersion> draft(Node place) {
        if (!place.isPresent()) {
            return Optional.of(DEFAULT_DRAFT);
        }
        String id = place.text();
        if (id == null) {
            return Optional.empty();
        }
        Optional<SpecificationVersion> draft = Stream.of(SpecificationVersion.values())
                .filter(known -> known.getDialectId().replaceFirst("#$", "").equals(id.replaceFirst("#$", "")))
                .findFirst();
        if (draft.isEmpty()) {
            List<String> known = Stream.of(SpecificationVersion.values())
                    .map(SpecificationVersion::getDialectId)
                    .toList();
            place.error("unknown draft " + quote(id) + Spelling.hint(id, known));
        }
        return draft;
    }

    private static String cause(Node place, String message) {
        return place.value() instanceof JsonString type && place.path().matches("(?s).*\\.type(\\[\\d+])?")
                ? "unknown type " + quote(type.value()) + Spelling.hint(type.value(), TYPES)
                : message.replaceAll("\\p{Cc}", " ");
    }

    private static Node descend(Node schema, NodePath path) {
        Node place = schema;
        for (int i = 0; i < path.getNameCount(); i++) {
            place = place.value() instanceof JsonArray && path.getElement(i) instanceof Integer index
                    ? place.items().get(index)
                    : place.get(path.getName(i));
        }
        return place;
    }
}
