package dev.bowline.app.postgres;

import static dev.bowline.app.postgres.Orders.await;
import static org.assertj.core.api.Assertions.assertThat;

import com.typesafe.config.ConfigFactory;
import dev.bowline.actors.Machine;
import dev.bowline.core.Emission;
import dev.bowline.core.json.Json;
import dev.bowline.core.json.JsonObject;
import dev.bowline.core.reading.Reading;
import dev.bowline.membrane.Answer;
import dev.bowline.membrane.Chat;
import dev.bowline.membrane.Controller;
import dev.bowline.membrane.ControllerContext;
import dev.bowline.membrane.Request;
import dev.bowline.membrane.TextEvent;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.function.Supplier;
import org.apache.pekko.actor.typed.ActorSystem;
import org.apache.pekko.stream.javadsl.Sink;
import org.apache.pekko.stream.javadsl.SinkQueueWithCancel;
import org.junit.jupiter.api.Test;

/** An agent in a partitioned machine, used and followed from a node that runs no partition. */
class ClusterAgentIT extends OnACluster {
    private static final String WORKER = "pekko.cluster.roles = [worker]";
    private static final String PROGRAMME = """
            pipeline: orders
            knots:
              - id: support
                strategy: agent
                wind: { collect: [{ as: user, match: user.said, field: text }] }
                condition:
                  instruction: Help.
                  tools: [{ name: ship, description: Send it, service: { function: ship }, approve: true }]
            descriptors:
              - { id: reply, on: support, writes: agent.replied, data: { text: answer } }
            """;

    /** It asks for the tool, and then writes its node's name and waits to be let finish. */
    private static final class Model implements Controller {
        final CompletableFuture<Void> mayFinish = new CompletableFuture<>();
        private final String node;
        private ControllerContext context;

        Model(String node) {
            this.node = node;
        }

        @Override
        public String name() {
            return "model";
        }

        @Override
        public boolean claims(Request request) {
            return request.isForDefaultModel();
        }

        @Override
        public void start(ControllerContext lent) {
            context = lent;
        }

        @Override
        public CompletionStage<Answer> discharge(Request request) {
            List<Chat.Message> messages = request.chat().messages();
            if (messages.size() == 1) {
                return CompletableFuture.completedFuture(
                        Answer.result(Json.parse("{\"calls\": [{\"name\": \"ship\", \"args\": {}}]}")));
            }
            context.generated(request, node);
            return mayFinish.thenApply(now -> {
                context.generated(request, " has shipped it");
                return Answer.result(JsonObject.of("answer", node + " has shipped it"));
            });
        }
    }

    private Machine start(ActorSystem<?> system, Model model) {
        return Orders.machine(
                        ConfigFactory.parseString("bowline.cluster { partitions = 3, role = worker }"), PROGRAMME, sent)
                .controller(model)
                .start(system);
    }

    @Test
    void aCallIsApprovedAndTheReplyIsFollowedWhileItsPartitionMoves() {
        Model second = new Model("second");
        Machine front = start(node(), new Model("front"));
        Machine first = start(node(WORKER), new Model("first"));
        SinkQueueWithCancel<TextEvent> events = front.follow("ann").runWith(Sink.queue(), front.system());
        Supplier<String> next = () -> await(events.pull())
                .map(event -> event.text().isEmpty() ? event.kind().name() : event.text())
                .orElseThrow();
        assertThat(next.get()).isEqualTo("JOINED");

        await(front.emit(Emission.fact("ann", "user.said", JsonObject.of("text", "Ship it"))));
        await(front.quiescence("ann"));
        Reading.Unanswered approval = await(front.state("ann")).requests().get(0);
        assertThat(approval.status()).isEqualTo(Reading.Status.AWAITS_CALLER);
        assertThat(sent).isEmpty();
        await(front.respond("ann", approval.uid(), JsonObject.of("approved", true)));
        assertThat(next.get()).isEqualTo("first");

        start(node(WORKER), second);
        first.close();
        assertThat(List.of(next.get(), next.get())).containsExactly("DISCARDED", "second");
        second.mayFinish.complete(null);

        assertThat(List.of(next.get(), next.get())).containsExactly(" has shipped it", "ENDED");
        assertThat(Orders.keysOf(front, "agent.replied")).containsExactly("ann");
        assertThat(sent).hasSize(1);
        front.stop();
        assertThat(await(events.pull())).isEmpty();
    }
}
