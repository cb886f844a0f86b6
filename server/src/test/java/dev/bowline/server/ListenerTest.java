package dev.bowline.server;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.typesafe.config.ConfigFactory;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.util.concurrent.CompletableFuture;
import org.apache.pekko.actor.typed.ActorSystem;
import org.apache.pekko.actor.typed.javadsl.Behaviors;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

@Timeout(value = 20, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
class ListenerTest {
    @Test
    void aRequestThatWaitsLearnsThatItsClientHasGone() throws IOException {
        ServeSettings settings = ServeSettings.of(ConfigFactory.load());
        ActorSystem<Void> system = ActorSystem.create(Behaviors.empty(), "listener", settings.pekko());
        try {
            Room bodies = settings.bodies();
            InetAddress host = InetAddress.getLoopbackAddress();
            CompletableFuture<ApiRequest> waiting = new CompletableFuture<>();
            Listener listener = new Listener(system, new InetSocketAddress(host, 0), bodies, 1, request -> {
                waiting.complete(new ApiRequest(request, new Spool(bodies)));
                return new CompletableFuture<>();
            });
            try (Socket client = new Socket(host, listener.address().getPort())) {
                client.getOutputStream().write("GET / HTTP/1.1\r\nHost: localhost\r\n\r\n".getBytes(UTF_8));
                assertThat(waiting.join().isClientGone()).isFalse();
            }
            waiting.join()
                    .request()
                    .getAttribute(Connection.OF_REQUEST)
                    .orElseThrow()
                    .clientGone
                    .join();
            assertThat(waiting.join().isClientGone()).isTrue();
        } finally {
            system.terminate();
        }
    }
}
