package dev.bowline.mcp;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.bowline.core.HeapShare;
import dev.bowline.core.json.Json;
import dev.bowline.membrane.internal.http.Credential;
import io.modelcontextprotocol.json.McpJsonMapper;
import io.modelcontextprotocol.json.TypeRef;
import io.modelcontextprotocol.json.jackson2.JacksonMcpJsonMapper;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.Map;
import java.util.function.BiFunction;

/** Reads and writes one server's JSON. Numbers keep their digits, and secrets are cut out before the SDK can see or log them. */
final class Codec {
    /** In bytes over HTTP, and in characters over stdio. A message takes several times its size while it is parsed. */
    static final int MESSAGE_MAX = (int) (HeapShare.REPLIES.atMost(128 << 20) / 8);

    private static final TypeRef<Map<String, Object>> MAP = new TypeRef<>() {};

    private final List<Credential> secrets;
    private final McpJsonMapper mapper;

    Codec(List<Credential> secrets) {
        this.secrets = secrets;
        ObjectMapper cutting = new ObjectMapper() {
            @Override
            public <T> T readValue(String text, Class<T> type) throws JsonProcessingException {
                return super.readValue(cut(text, Credential::cutFromResult), type);
            }
        };
        this.mapper = new JacksonMcpJsonMapper(cutting.enable(DeserializationFeature.USE_BIG_DECIMAL_FOR_FLOATS));
    }

    McpJsonMapper mapper() {
        return mapper;
    }

    /** Without even those secrets that are too short to be cut from results. */
    String cutFromError(String text) {
        return cut(text, Credential::cutFromError);
    }

    private String cut(String text, BiFunction<Credential, String, String> how) {
        String left = text;
        for (Credential secret : secrets) {
            left = how.apply(secret, left);
        }
        return left;
    }

    Map<String, Object> toMap(Json object) {
        try {
            return mapper.readValue(object.toString(), MAP);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    Map<String, Object> toMap(Object value) {
        return mapper.convertValue(value, MAP);
    }

    String write(Object message) {
        try {
            return mapper.writeValueAsString(message);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
