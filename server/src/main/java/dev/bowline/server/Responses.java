package dev.bowline.server;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.bowline.core.json.Json;
import org.apache.pekko.http.javadsl.model.ContentType;
import org.apache.pekko.http.javadsl.model.ContentTypes;
import org.apache.pekko.http.javadsl.model.HttpResponse;
import org.apache.pekko.util.ByteString;

/** Successful responses. */
final class Responses {
    private Responses() {}

    static HttpResponse json(Json body) {
        return bytes(ContentTypes.APPLICATION_JSON, (body + "\n").getBytes(UTF_8));
    }

    static HttpResponse bytes(ContentType type, byte[] body) {
        return HttpResponse.create().withEntity(type, ByteString.fromArrayUnsafe(body));
    }
}
