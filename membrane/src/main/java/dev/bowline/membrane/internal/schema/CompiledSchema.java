package dev.bowline.membrane.internal.schema;

import com.networknt.schema.Schema;
import com.networknt.schema.SchemaException;
import com.networknt.schema.SchemaRegistry;
import com.networknt.schema.SchemaRegistryConfig;
import com.networknt.schema.Specification;
import com.networknt.schema.SpecificationVersion;
import com.networknt.schema.dialect.Dialect;
import com.networknt.schema.regex.RegularExpression;
import com.networknt.schema.regex.RegularExpressions;
import dev.bowline.core.internal.Regex;
import dev.bowline.core.json.Json;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;

/** One schema, ready to check values. Thread-safe. A schema that cannot be used is a {@link SchemaException}. */
public final class CompiledSchema {
    private static final Map<String, Dialect> DRAFTS = new ConcurrentHashMap<>();

    private static final SchemaRegistry REGISTRY = SchemaRegistry.builder()
            .defaultDialectId(SpecificationVersion.DRAFT_2020_12.getDialectId())
            .dialectRegistry((id, registry) -> DRAFTS.computeIfAbsent(id, CompiledSchema::draft))
            .schemaRegistryConfig(SchemaRegistryConfig.builder()
                    .locale(Locale.ENGLISH)
                    .regularExpressionFactory(CompiledSchema::pattern)
                    // To load ahead would follow a chain of references by recursion.
                    .preloadSchema(false)
                    .build())
            .schemaLoader(loader -> loader.fetchRemoteResources(false))
            .build();

    private final Schema schema;

    public CompiledSchema(Json json) {
        schema = REGISTRY.getSchema(Nodes.of(json));
    }

    public Optional<String> violation(String name, Json value) {
        return new Validation(schema, value).run(name);
    }

    private static Dialect draft(String id) {
        Dialect draft = Specification.getDialect(id);
        if (draft == null) {
            throw new SchemaException("unknown draft " + id);
        }
        return Dialect.builder(draft)
                .keywords(draft.getKeywords().values().stream()
                        .filter(keyword -> !keyword.getValue().equals("format"))
                        .map(MeteredKeyword::new)
                        .toList())
                .formats(formats -> formats.replaceAll((name, format) -> Formats.linear(format)))
                .build();
    }

    private static RegularExpression pattern(String source) {
        try {
            return Regex.ofEcmaScript(RegularExpressions.replaceLongformCharacterProperties(source))::isFoundIn;
        } catch (IllegalArgumentException e) {
            throw new SchemaException("the pattern " + source + " is not usable: " + e.getMessage());
        }
    }
}
