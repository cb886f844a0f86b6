package dev.bowline.mcp;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.concurrent.TimeUnit.SECONDS;

import dev.bowline.membrane.Answer;
import dev.bowline.membrane.internal.http.ClassifiedFailure;
import io.modelcontextprotocol.client.transport.ServerParameters;
import io.modelcontextprotocol.modern.JsonRpc.JSONRPCMessage;
import io.modelcontextprotocol.modern.McpStdio;
import io.modelcontextprotocol.modern.client.McpResponseLostException;
import io.modelcontextprotocol.modern.client.transport.McpTransportRequest;
import io.modelcontextprotocol.modern.client.transport.StdioMcpClientTransport;
import java.io.EOFException;
import java.io.IOException;
import java.io.Reader;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/** A server that runs as a child process. The SDK gets only its streams, since it would hand it all of the host's environment. */
final class StdioLink implements Link {
    private static final Logger LOG = LoggerFactory.getLogger(StdioLink.class);
    private static final int STDERR_LINE_MAX = 16_384;
    private static final int GRACE_SECONDS = 2;

    private final String name;
    private final Process process;
    private final Codec codec;
    private final StdioMcpClientTransport transport;
    private volatile boolean isBroken;
    private volatile boolean isDismissed;

    private StdioLink(String name, Process process, Codec codec) {
        this.name = name;
        this.process = process;
        this.codec = codec;
        this.transport = StdioMcpClientTransport.builder(process.getInputStream(), process.getOutputStream())
                .jsonMapper(codec.mapper())
                .inputMaxSize(Codec.MESSAGE_MAX)
                .start();
    }

    /** The process gets these variables, and the few such as {@code PATH} that the SDK lists as safe. */
    static StdioLink start(String name, List<String> command, Map<String, String> variables, Codec codec) {
        ProcessBuilder builder = new ProcessBuilder(command);
        builder.environment().clear();
        builder.environment()
                .putAll(ServerParameters.builder(name).env(variables).build().getEnv());
        try {
            StdioLink link = new StdioLink(name, builder.start(), codec);
            link.inBackground("stderr", link::logErrors);
            return link;
        } catch (IOException e) {
            throw new ClassifiedFailure(
                    Answer.defect("bowline.mcp." + name + ".command does not start: " + e.getMessage()));
        }
    }

    private void logErrors() {
        try (Reader errors = process.errorReader(UTF_8)) {
            for (String line; (line = McpStdio.readLine(errors, STDERR_LINE_MAX)) != null; ) {
                if (!line.isBlank()) {
                    LOG.info("{}: {}", name, codec.cutFromError(line));
                }
            }
        } catch (IOException e) {
            LOG.debug("{}: its standard error broke off", name, e);
        }
        int status = process.onExit().join().exitValue();
        if (!isDismissed || isBroken) {
            LOG.warn("the MCP server {} ended with status {}", name, status);
        }
    }

    @Override
    public Flux<JSONRPCMessage> exchange(McpTransportRequest request) {
        return transport
                .exchange(request)
                // That is how the transport refuses a request once the output has ended.
                .onErrorMap(IllegalStateException.class, closed -> new Gone(new EOFException("its process has ended")))
                .doOnError(
                        problem -> problem instanceof Gone || problem instanceof McpResponseLostException,
                        problem -> isBroken = true);
    }

    /** The transport sends no notifications for its user. It writes nothing else during a handshake. */
    @Override
    public Mono<Void> confirm(String revision) {
        return Mono.fromCallable(() -> {
                    process.getOutputStream().write(McpStdio.encodeLine(codec.mapper(), INITIALIZED));
                    process.getOutputStream().flush();
                    return revision;
                })
                .then();
    }

    @Override
    public boolean isGone() {
        return isBroken || !process.isAlive();
    }

    /** Closes its input, then asks it to end, then kills it. A launcher such as npx has children, which go the same way. */
    @Override
    public void close() {
        List<ProcessHandle> family = family();
        dismiss();
        if (!awaitEnd(family)) {
            family.forEach(ProcessHandle::destroy);
            if (!awaitEnd(family)) {
                family.forEach(ProcessHandle::destroyForcibly);
                awaitEnd(List.of(process.toHandle()));
            }
        }
    }

    @Override
    public void abandon() {
        List<ProcessHandle> family = family();
        dismiss();
        family.forEach(ProcessHandle::destroyForcibly);
    }

    /** Closing the input blocks while a write to it does. */
    private void dismiss() {
        isDismissed = true;
        inBackground("close", transport::close);
    }

    private List<ProcessHandle> family() {
        return process.isAlive()
                ? Stream.concat(Stream.of(process.toHandle()), process.descendants())
                        .toList()
                : List.of();
    }

    private static boolean awaitEnd(List<ProcessHandle> processes) {
        return CompletableFuture.allOf(
                        processes.stream().map(ProcessHandle::onExit).toArray(CompletableFuture<?>[]::new))
                .thenApply(ended -> true)
                .completeOnTimeout(false, GRACE_SECONDS, SECONDS)
                .join();
    }

    private void inBackground(String job, Runnable work) {
        Thread thread = new Thread(work, "bowline-mcp-" + name + "-" + job);
        thread.setDaemon(true);
        thread.start();
    }
}
