package dev.bowline.mcp;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.bowline.core.json.Json;
import dev.bowline.core.json.JsonObject;
import io.modelcontextprotocol.modern.server.transport.StdioMcpTransport;
import io.modelcontextprotocol.server.McpServer;
import io.modelcontextprotocol.server.transport.StdioServerTransportProvider;
import java.io.ByteArrayOutputStream;
import java.io.FilterInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;

/** A {@link Shop} as a process. Its arguments are its era and its {@link Manner}. */
final class StdioShop {
    enum Manner {
        /** It ends with its input. */
        POLITE,
        /** It only starts a server, and both must be killed. */
        STUBBORN_LAUNCHER,
        STUBBORN,
        /** It ends before it reads anything. */
        BROKEN
    }

    private static final ByteArrayOutputStream HEARD = new ByteArrayOutputStream();
    private static final CompletableFuture<Json> NEVER = new CompletableFuture<>();
    private static final CompletableFuture<Json> WAITING = new CompletableFuture<>();

    private static final AtomicBoolean DEAF = new AtomicBoolean();

    private StdioShop() {}

    /** The entry for it in {@code bowline.mcp}. */
    static String settings(Shop.Era era, Manner manner) {
        return "mcp.shop.command = " + Json.of(command(era, manner)) + "\n";
    }

    private static List<String> command(Shop.Era era, Manner manner) {
        return List.of(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-XX:TieredStopAtLevel=1",
                "-XX:+UseSerialGC",
                "-Dfile.encoding=UTF-8",
                "-cp",
                System.getProperty("java.class.path"),
                StdioShop.class.getName(),
                era.name(),
                manner.name());
    }

    public static void main(String[] args) throws IOException {
        Shop.Era era = Shop.Era.valueOf(args[0]);
        Manner manner = Manner.valueOf(args[1]);
        System.err.println("opening with " + System.getenv("SHOP_KEY"));
        System.out.println("banner_" + System.getenv("SHOP_KEY") + " is no JSON");
        if (manner == Manner.BROKEN) {
            System.exit(3);
        } else if (manner != Manner.POLITE) {
            Runtime.getRuntime().addShutdownHook(new Thread(NEVER::join));
        }
        if (manner == Manner.STUBBORN_LAUNCHER) {
            new ProcessBuilder(command(era, Manner.STUBBORN)).inheritIO().start();
        } else if (era == Shop.Era.NEWEST) {
            new StdioMcpTransport(shop().newest(), Shop.JSON, noted(), System.out)
                    .start()
                    .subscribe();
        } else {
            McpServer.sync(new StdioServerTransportProvider(Shop.JSON, noted(), System.out))
                    .jsonMapper(Shop.JSON)
                    .tools(shop().forSessions())
                    .build();
        }
        NEVER.join();
    }

    private static Shop shop() {
        return new Shop()
                .with("pid", args -> Shop.text("" + ProcessHandle.current().pid()))
                .with("heard", args -> Shop.text(HEARD.toString(UTF_8)))
                .with("environment", args -> JsonObject.of("structuredContent", System.getenv()))
                .with("wait", args -> WAITING.complete(Shop.text("it waits")) ? NEVER.join() : null)
                .with("watch", args -> WAITING.join())
                .with("deafen", args -> Shop.text("" + DEAF.getAndSet(true)))
                .with("crash", args -> {
                    Runtime.getRuntime().halt(7);
                    return null;
                });
    }

    private static InputStream noted() {
        return new FilterInputStream(System.in) {
            @Override
            public int read(byte[] into, int from, int length) throws IOException {
                int count = in.read(into, from, length);
                if (count < 0) {
                    System.exit(0);
                }
                if (DEAF.get()) {
                    NEVER.join();
                }
                HEARD.write(into, from, count);
                return count;
            }
        };
    }
}
