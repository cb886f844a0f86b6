package dev.bowline.spring;

import static java.util.concurrent.TimeUnit.SECONDS;

import dev.bowline.actors.Machine;
import dev.bowline.core.Emission;
import dev.bowline.core.Fact;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Path;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.stream.Stream;
import org.springframework.boot.WebApplicationType;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.boot.builder.SpringApplicationBuilder;
import org.springframework.context.ConfigurableApplicationContext;

/** Applications around the programme in {@code shop/}, which calls the function {@code charge} for each order. */
final class Shop {
    static final String PREFIX = "bowline.machines.shop.";

    private static final HttpClient HTTP = HttpClient.newHttpClient();

    record Order(int eur) {}

    record Charged(String receipt) {}

    @EnableAutoConfiguration
    static class Boot {}

    static class Till {
        @BowlineFunction("charge")
        Charged charge(Order order) {
            return new Charged("paid " + order.eur());
        }
    }

    private Shop() {}

    static String[] properties(Path data) {
        return new String[] {
            PREFIX + "programme=classpath:shop", PREFIX + "data-directory=" + data, PREFIX + "outbox.enabled=false"
        };
    }

    static SpringApplicationBuilder application(Path data, Class<?>... beans) {
        return new SpringApplicationBuilder(
                        Stream.concat(Stream.of(beans), Stream.of(Boot.class)).toArray(Class<?>[]::new))
                .web(WebApplicationType.NONE)
                .properties(properties(data))
                .properties("spring.main.banner-mode=off");
    }

    static SpringApplicationBuilder webApplication(Path data, Class<?>... beans) {
        return application(data, beans)
                .web(WebApplicationType.SERVLET)
                .properties(
                        "server.address=127.0.0.1", "server.port=0", "management.endpoint.health.probes.enabled=true");
    }

    /** Places an order, and gives the answer or the failure. */
    static Fact order(Machine machine, String key, int eur) {
        Emission placed = Emission.fact(key, "order.placed", new Order(eur));
        return join(machine.emitAndAwait(placed, Duration.ofMinutes(1), "order.charged", "service.failed"));
    }

    static <T> T join(CompletionStage<T> stage) {
        return stage.toCompletableFuture().copy().orTimeout(60, SECONDS).join();
    }

    static CompletableFuture<HttpResponse<String>> send(URI uri) {
        return HTTP.sendAsync(HttpRequest.newBuilder(uri).build(), HttpResponse.BodyHandlers.ofString());
    }

    static URI uri(ConfigurableApplicationContext context, String path) {
        return URI.create(
                "http://127.0.0.1:" + context.getEnvironment().getRequiredProperty("local.server.port") + path);
    }

    static HttpResponse<String> get(ConfigurableApplicationContext context, String path) {
        return join(send(uri(context, path)));
    }
}
