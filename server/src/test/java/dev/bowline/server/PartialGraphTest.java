package dev.bowline.server;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.bowline.core.json.Json;
import java.util.List;
import org.junit.jupiter.api.Test;

class PartialGraphTest {
    private static PartialGraph partial(String nodes) {
        return new PartialGraph(Json.parse(("{'version': 1, 'nodes': [" + nodes + "]}").replace('\'', '"')));
    }

    private static List<String> findings(PartialGraph partial) {
        return partial.toJson().path("nodes").asArray().stream()
                .map(Json::asObject)
                .map(node -> node.text("status") + (node.has("reason") ? ": " + node.text("reason") : ""))
                .toList();
    }

    @Test
    void whatIsWiredRunsWhileTheRestWaits() {
        PartialGraph partial = partial("""
                {'id': 'seed', 'op': 'grayScottSeed'},
                {'id': 'top', 'op': 'peak', 'inputs': {'grid': 'z'}},
                {'id': 'z', 'op': 'getisOrd'}""");

        assertThat(findings(partial))
                .containsExactly("ok", "blocked: it waits for z", "unwired: its input 'grid' is not wired");
        assertThat(partial.field("seed.u").shape().columns()).isEqualTo(64);
        assertThatThrownBy(() -> partial.field("top")).hasMessage("node 'top': it waits for z");
    }

    @Test
    void wrongSizesAndCyclesAreBlamedOnTheirNodes() {
        List<String> findings = findings(partial("""
                {'id': 'small', 'op': 'grayScottSeed'},
                {'id': 'large', 'op': 'grayScottSeed', 'params': {'width': 128}},
                {'id': 'sum', 'op': 'addFields', 'inputs': {'a': 'small.u', 'b': 'large.u'}},
                {'id': 'p', 'op': 'laplacian', 'inputs': {'grid': 'q'}},
                {'id': 'q', 'op': 'laplacian', 'inputs': {'grid': 'p'}}"""));

        assertThat(findings.get(2)).startsWith("wrong").contains("128");
        assertThat(findings.get(3)).startsWith("wrong").contains("p → q → p");
        assertThat(findings.get(4)).isEqualTo("blocked: it waits for p");
    }

    @Test
    void aLoopThatIsStillOpenCanBePreviewed() {
        PartialGraph partial = partial("""
                {'id': 'seed', 'op': 'grayScottSeed'},
                {'id': 'heat', 'op': 'feedback', 'inputs': {'init': 'seed.u'}},
                {'id': 'flow', 'op': 'laplacian', 'inputs': {'grid': 'heat'}}""");

        assertThat(findings(partial)).containsExactly("ok", "unwired: its input 'next' is not wired", "ok");
        assertThat(partial.field("flow").shape().rows()).isEqualTo(64);
        assertThat(partial.toJson().path("complete").asBoolean()).isFalse();
    }

    @Test
    void aFileThatIsNoGraphIsRefused() {
        assertThatThrownBy(() -> partial("{'id': 'a'}, {'id': 'a'}")).hasMessageContaining("two nodes");
        assertThatThrownBy(() -> partial("7")).hasMessageContaining("nodes[0]");
        assertThatThrownBy(() -> new PartialGraph(Json.parse("{\"version\": 2, \"nodes\": []}")))
                .hasMessageContaining("version 2");
    }
}
