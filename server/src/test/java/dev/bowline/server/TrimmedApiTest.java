package dev.bowline.server;

import static org.assertj.core.api.Assertions.assertThat;

import dev.bowline.actors.Bowline;
import dev.bowline.actors.Machine;
import dev.bowline.config.Programme;
import dev.bowline.core.json.Json;
import dev.bowline.core.json.JsonObject;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** The reading endpoints on a log that has lost all its tuples, while two items await a caller. */
@Timeout(value = 120, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
class TrimmedApiTest {
    private static final String MAIL = "/api/machines/mail/";

    private static final String PROGRAMME = """
            pipeline: mail
            inputs:
              - { id: letter, writes: letter.written }
            descriptors:
              - id: send
                when: { letter: letter.written }
                service: { instruction: Deliver it., via: caller, each: letter.to, schema: { type: boolean } }
                writes: letter.sent
            """;

    private static void assertGone(Client.Answer answer, long first) {
        assertThat(answer.status()).as(answer.body()).isEqualTo(410);
        assertThat(Json.parse(answer.body()).path("firstOffset").asLong()).isEqualTo(first);
    }

    @Test
    void whatIsRemovedIsGoneAndWhatIsOpenCanBeAnswered(@TempDir Path folder) {
        try (Machine mail = Bowline.machine("mail")
                        .programme(Programme.parse(PROGRAMME))
                        .dataDirectory(folder)
                        .start();
                Client server = new Client(Server.of(mail).port(0).start())) {
            server.post(MAIL + "facts", "{'key': 'a', 'factType': 'letter.written', 'data': {'to': ['al', 'bo']}}")
                    .json();
            long request = server.get(MAIL + "waiting")
                    .json()
                    .path("items")
                    .asArray()
                    .get(1)
                    .path("offset")
                    .asLong();
            long first = mail.trim(Duration.ZERO).toCompletableFuture().join().firstOffset();
            assertThat(first).isEqualTo(request + 1);

            assertThat(server.get(MAIL + "tuples").body()).isEmpty();
            for (String removed : List.of(
                    "tuples?from=0",
                    "tuples?from=1&limit=1&key=a",
                    "tuples?from=" + request,
                    "studio/rows?offset=1",
                    "studio/causes/1",
                    "studio/overview?offset=1")) {
                assertThat(server.get(MAIL + removed).status()).as(removed).isEqualTo(410);
            }
            assertGone(server.get(MAIL + "tuples", "Accept", "text/event-stream", "Last-Event-ID", "1"), first);
            assertGone(server.get(MAIL + "tuples?from=1&limit=1"), first);
            JsonObject keys = server.get(MAIL + "studio/keys").json();
            assertThat(List.of(
                            keys.path("tuples").asLong(),
                            keys.path("firstOffset").asLong()))
                    .containsOnly(first);
            assertThat(server.get(MAIL + "studio/rows").json().path("rows").asArray())
                    .isEmpty();
            assertThat(server.get(MAIL + "explain?key=a")
                            .json()
                            .path("countedFrom")
                            .asLong())
                    .isEqualTo(first);

            assertThat(server.get(MAIL + "tuples?key=a&limit=1&from=" + request).body())
                    .contains("\"item\":\"bo\"");
            assertThat(server.get(MAIL + "tuples?limit=1&from=" + (request - 2)).body())
                    .contains("service.each");
            try (Stream<String> live = server.events(MAIL + "tuples?limit=1")) {
                server.post(MAIL + "answers", "{'key': 'a', 'uid': 'send#1.2', 'result': true}")
                        .json();
                assertThat(live).contains("id: " + first);
            }
            JsonObject causes = server.get(MAIL + "studio/causes/" + first).json();
            Json earliest = causes.path("chain").asArray().get(0);
            assertThat(earliest.path("offset").asLong()).isEqualTo(request);
            assertThat(earliest.path("cut").path("firstOffset").asLong()).isEqualTo(first);
            assertThat(causes.path("complete").asBoolean()).isTrue();
        }
    }
}
