package dev.bowline.gpu;

import static java.util.Objects.requireNonNull;

import com.typesafe.config.Config;
import com.typesafe.config.ConfigFactory;
import dev.bowline.core.BlobStore;
import dev.bowline.core.Cause;
import dev.bowline.core.json.JsonObject;
import dev.bowline.gpu.internal.Sizes;
import dev.bowline.membrane.Answer;
import dev.bowline.membrane.Controller;
import dev.bowline.membrane.ControllerContext;
import dev.bowline.membrane.Policy;
import dev.bowline.membrane.Request;
import dev.bowline.membrane.Stages;
import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.binder.BaseUnits;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.RejectedExecutionException;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/**
 * Answers the requests of binds whose service is a {@code graph}. It holds no state of its own: a graph with feedback
 * starts from the state in the last durable result, so a request that is sent again gives the same answer again. The
 * executor is started at the first request, and a machine without graphs never loads OpenCL.
 */
public final class GraphController implements Controller {
    /** Jobs run one at a time, so most should wait in the membrane, where they hold no memory. */
    private static final Policy POLICY =
            Policy.DEFAULT.withTimeout(Duration.ofMinutes(10)).withInFlightMax(4);

    private record Host(ControllerContext context, GraphSettings settings, Counter fallbacks, Gauge deviceMemory) {}

    private final Consumer<Report> reports;
    private volatile @Nullable Host host;
    private @Nullable GraphExecutor executor;

    /** Completes when every request so far has its answer, or is no longer wanted. */
    private CompletableFuture<?> idle = CompletableFuture.completedFuture(null);

    /** A controller that logs a warning for each run with a fallback. */
    public GraphController() {
        this(report -> {
            if (!report.fallbacks().isEmpty()) {
                LoggerFactory.getLogger(GraphController.class).warn("A graph ran: {}", report.summary());
            }
        });
    }

    /** A controller that hands over the report of each run before it answers, from any thread. */
    public GraphController(Consumer<Report> reports) {
        this.reports = reports;
    }

    /**
     * What is wrong with a service's {@code graph}, {@code {definition, inputs, outputs, pictures?, steps?}}, as far as
     * that can be told with no data and no device.
     */
    public static List<String> problems(JsonObject graph) {
        return new GraphService(graph).problems();
    }

    @Override
    public String name() {
        return "graph";
    }

    @Override
    public boolean claims(Request request) {
        return request.data().has("graph");
    }

    @Override
    public Policy policy() {
        return POLICY;
    }

    @Override
    public void start(ControllerContext context) {
        Config settings = context.settings();
        host = new Host(
                context,
                GraphSettings.from(settings.hasPath("graph") ? settings.getConfig("graph") : ConfigFactory.empty())
                        .withLoan(() -> context.spareHeapBytes() / 2),
                Counter.builder("bowline.graph.fallbacks")
                        .description("Nodes that were meant for the device and ran on the CPU")
                        .tag("machine", context.machineId())
                        .register(context.meters()),
                Gauge.builder("bowline.graph.device.memory", this::deviceBytes)
                        .description("What runs and the cache hold on the device")
                        .baseUnit(BaseUnits.BYTES)
                        .tag("machine", context.machineId())
                        .register(context.meters()));
    }

    private synchronized long deviceBytes() {
        return executor == null ? 0 : executor.deviceBytes();
    }

    @Override
    public CompletionStage<Answer> discharge(Request request) {
        return discharge(request, turn -> {});
    }

    /** The executor runs one job at a time, so a request begins when those before it have ended. */
    @Override
    public CompletionStage<Answer> discharge(Request request, Consumer<CompletionStage<?>> queued) {
        Host started = requireNonNull(host, "the controller is not started");
        ControllerContext context = started.context();
        BlobStore blobs = context.blobs();
        CompletableFuture<Answer> answer = new CompletableFuture<>();
        CompletableFuture<?> turn = takeTurn(answer);
        queued.accept(turn);
        var unused = turn.thenApplyAsync(ready -> serviceFor(request, answer), context.blocking())
                .thenComposeAsync(
                        service -> run(service.job(request, blobs), answer)
                                .thenApplyAsync(
                                        result -> {
                                            started.fallbacks()
                                                    .increment(result.report()
                                                            .fallbacks()
                                                            .size());
                                            reports.accept(result.report());
                                            requireRoomToStore(
                                                    result, started.settings().heapBytesMax());
                                            return service.answer(result, blobs);
                                        },
                                        context.blocking()),
                        context.blocking())
                .whenComplete((result, failure) -> complete(answer, result, failure));
        return answer;
    }

    /** Results are copied in order to be stored, so only a run's working space may be borrowed. */
    static void requireRoomToStore(Result result, long bytesMax) {
        long bytes = result.bytes();
        if (bytes > bytesMax) {
            throw new GraphException("its results and state take " + Sizes.bytes(bytes) + " of heap, but may use "
                    + Sizes.bytes(bytesMax) + "; make them smaller, or raise -Xmx");
        }
    }

    private synchronized CompletableFuture<?> takeTurn(CompletableFuture<Answer> answer) {
        CompletableFuture<?> turn = idle;
        idle = CompletableFuture.allOf(turn, answer).exceptionally(failure -> null);
        return turn;
    }

    private static GraphService serviceFor(Request request, CompletableFuture<Answer> answer) {
        if (answer.isDone()) {
            throw new CancellationException("the answer is no longer wanted");
        }
        return new GraphService(request.data().path("graph").asObject());
    }

    /** Runs a job for as long as its answer is wanted. */
    private synchronized CompletableFuture<Result> run(Job job, CompletableFuture<Answer> answer) {
        Host started = host;
        if (started == null || answer.isDone()) {
            throw new CancellationException("the answer is no longer wanted");
        }
        if (executor == null) {
            executor = GraphExecutor.start(started.context().system(), started.settings());
        }
        CompletableFuture<Result> result = executor.submit(job);
        var unused = answer.whenComplete((given, failure) -> result.cancel(false));
        return result;
    }

    private static void complete(
            CompletableFuture<Answer> answer, @Nullable JsonObject result, @Nullable Throwable failure) {
        Throwable cause = failure == null ? null : Stages.causeOf(failure);
        if (cause == null) {
            answer.complete(Answer.result(result));
        } else if (cause instanceof NoDeviceException) {
            answer.complete(Answer.defect(cause.getMessage() + " (bowline.graph.device)"));
        } else if (cause instanceof RejectedExecutionException) {
            answer.complete(Answer.retryable(Cause.LIMIT, String.valueOf(cause.getMessage()), Duration.ZERO));
        } else if (cause instanceof IllegalArgumentException) {
            answer.complete(Answer.failed(Cause.ERROR, String.valueOf(cause.getMessage())));
        } else {
            answer.completeExceptionally(cause);
        }
    }

    @Override
    public synchronized void stop() {
        Host started = host;
        host = null;
        if (started != null) {
            started.context().meters().remove(started.deviceMemory());
        }
        if (executor != null) {
            executor.stop();
            executor = null;
        }
    }
}
