package dev.bowline.app.serve;

import static org.assertj.core.api.Assertions.assertThat;

import dev.bowline.actors.Bowline;
import dev.bowline.actors.Machine;
import dev.bowline.app.Cli;
import dev.bowline.config.Programme;
import dev.bowline.core.Emission;
import dev.bowline.membrane.ManualClock;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The page while its log is trimmed, first in part and then wholly. */
class TrimmedStudioIT {
    private static final Path DESK = Serving.ROOT.resolve("app/src/test/resources/dev/bowline/app/serve/desk.yaml");

    @Test
    void itSaysWhatIsGoneAndOpenWorkGoesOn(@TempDir Path data) {
        try (Machine earlier = Bowline.machine("desk")
                .programme(Programme.load(DESK))
                .clock(new ManualClock(Instant.parse("2000-06-01T00:00:00Z")))
                .dataDirectory(data)
                .start()) {
            earlier.emit(
                            Emission.fact("a", "limit.set", Map.of("eur", 10)),
                            Emission.fact("a", "letter.written", Map.of("to", List.of("al", "bo"), "text", "hello")))
                    .toCompletableFuture()
                    .join();
        }
        try (Serving server = new Serving(data, DESK);
                Browser browser = new Browser()) {
            server.post(
                            "/api/machines/desk/facts",
                            "{'key': 'a', 'factType': 'cash.paid', 'data': {'id': 1, 'eur': 12}}")
                    .json();
            browser.open(server, "/machines/desk");
            browser.click(".log .tuple", "limit.reached");
            browser.find(".causes .tuple", "limit.set");

            Cli.run("trim", "--data", data, "--keep", "1d").succeeded();
            browser.find(".causes", "The chain is cut here");
            browser.find(".log-end", "The log starts at offset");
            assertThat(browser.find("body").getText()).doesNotContain("eur: 10");
            browser.click(".timeline button");
            browser.find(".banners", "This moment cannot be shown");

            Cli.run("trim", "--data", data, "--keep", "0s").succeeded();
            browser.find(".log-end", "No tuple is left");
            browser.find(".details", "has been trimmed");
            browser.click(".tabs button", "Waiting");
            browser.click(".waiting-item button", "Answer");
            browser.find("dialog", "hello");
            browser.choose("dialog select", "true");
            browser.click("dialog .primary");
            browser.click(".log .tuple", "service.answered");
            browser.find(".causes .tuple", "service.request");
            server.post("/api/machines/desk/erasures", "{'key': 'a'}").json();
            browser.find(".log .tuple", "all the state of this key is dropped");
            assertThat(browser.errors()).isEmpty();
        }
    }
}
