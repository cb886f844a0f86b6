package dev.bowline.server;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.bowline.core.json.Json;
import java.io.IOException;
import java.io.UncheckedIOException;
import org.apache.pekko.http.javadsl.model.ContentType;
import org.apache.pekko.http.javadsl.model.ContentTypes;
import org.apache.pekko.http.javadsl.model.HttpEntities;
import org.apache.pekko.http.javadsl.model.HttpResponse;
import org.apache.pekko.stream.javadsl.Source;
import org.apache.pekko.util.ByteString;

/** Makes responses. One that is large is counted against the room for answers until its client has taken it. */
final class Responses {
    /** A value up to this weight is small, even if all its characters must be escaped. */
    static final int SMALL_WEIGHT = 4 << 10;

    /** Writes a response's body. */
    interface Content {
        void writeTo(Spool body) throws IOException;
    }

    private final Room room;

    Responses(Room room) {
        this.room = room;
    }

    /** For a body whose size no caller decides. */
    static HttpResponse small(Json body) {
        return small(ContentTypes.APPLICATION_JSON, (body + "\n").getBytes(UTF_8));
    }

    static HttpResponse small(ContentType type, byte[] body) {
        return HttpResponse.create().withEntity(type, ByteString.fromArrayUnsafe(body));
    }

    Room room() {
        return room;
    }

    HttpResponse json(Json body) {
        return body.weight() <= SMALL_WEIGHT
                ? small(body)
                : of(ContentTypes.APPLICATION_JSON, spool -> spool.print("", body, "\n"));
    }

    HttpResponse bytes(ContentType type, byte[] body) {
        return body.length <= SMALL_WEIGHT ? small(type, body) : of(type, spool -> spool.write(body));
    }

    /** If it is never sent, as to a client that has gone, it counts as stalled. The content must not be empty. */
    HttpResponse of(ContentType type, Content content) {
        Spool body = new Spool(room);
        try {
            content.writeTo(body);
        } catch (IOException e) {
            body.close();
            throw new UncheckedIOException(e);
        } catch (RuntimeException e) {
            body.close();
            throw e;
        }
        Source<ByteString, ?> pages = Source.from(body.awaitClient())
                .watchTermination((unused, ended) -> ended.whenComplete((done, failure) -> body.close()));
        return HttpResponse.create().withEntity(HttpEntities.create(type, body.size(), pages));
    }
}
