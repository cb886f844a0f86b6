package dev.bowline.mcp;

import static java.util.Objects.requireNonNull;

import com.typesafe.config.Config;
import dev.bowline.membrane.Answer;
import dev.bowline.membrane.Controller;
import dev.bowline.membrane.ControllerContext;
import dev.bowline.membrane.Policy;
import dev.bowline.membrane.Request;
import dev.bowline.membrane.internal.Policies;
import dev.bowline.membrane.internal.http.Statuses;
import java.util.List;
import java.util.concurrent.CompletionStage;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import reactor.core.publisher.Mono;
import reactor.core.scheduler.Scheduler;
import reactor.core.scheduler.Schedulers;

/**
 * Gives agents the tools of an MCP server. Each server has two of these on one connection, since its requests need two policies:
 * {@code NAME} calls tools and sends no call twice, and {@code NAME-listing} lists them and retries. Give both to one machine.
 */
public final class McpController implements Controller {
    private static final Policy CALLS =
            Policy.DEFAULT.withInFlightMax(16).withAtMostOnce(true).withRetryInvalid(false);
    private static final Policy LISTINGS = Policy.DEFAULT.withRetries(Statuses.RETRIES);

    private final String server;
    private final Connection connection;
    private final boolean lists;
    private volatile @Nullable Scheduler blocking;

    private McpController(String server, Connection connection, boolean lists) {
        this.server = server;
        this.connection = connection;
        this.lists = lists;
    }

    /**
     * The two controllers for each entry {@code mcp.<name>} of the {@code bowline} section. No server is started or asked until
     * there is a request for it.
     *
     * @throws com.typesafe.config.ConfigException if an entry is wrong
     */
    public static List<Controller> fromSettings(Config bowline) {
        return fromSettings(bowline, System::getenv);
    }

    static List<Controller> fromSettings(Config bowline, Function<String, @Nullable String> environment) {
        return ServerSettings.in(bowline, environment).stream()
                .<Controller>flatMap(server -> {
                    Connection connection = new Connection(server);
                    return Stream.of(
                            new McpController(server.name(), connection, false),
                            new McpController(server.name(), connection, true));
                })
                .toList();
    }

    @Override
    public String name() {
        return lists ? server + "-listing" : server;
    }

    @Override
    public boolean claims(Request request) {
        return server.equals(request.data().text("mcp")) && request.tool().isEmpty() == lists;
    }

    @Override
    public Policy policy() {
        return lists ? LISTINGS : CALLS;
    }

    @Override
    public void start(ControllerContext context) {
        blocking = Schedulers.fromExecutor(context.blocking());
        if (lists) {
            connection.start(Policies.of(this, context.settings()).timeout());
        }
    }

    @Override
    public void stop() {
        connection.stop();
    }

    @Override
    public CompletionStage<Answer> discharge(Request request) {
        return Mono.defer(() -> lists ? connection.list(request) : connection.call(request))
                .subscribeOn(requireNonNull(blocking, "the controller has not been started"))
                .toFuture();
    }
}
