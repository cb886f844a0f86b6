package dev.bowline.mcp;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.bowline.core.json.Json;
import dev.bowline.core.json.JsonObject;
import io.modelcontextprotocol.modern.server.transport.HttpServletMcpTransport;
import io.modelcontextprotocol.server.McpServer;
import io.modelcontextprotocol.server.transport.HttpServletStreamableServerTransportProvider;
import jakarta.servlet.ReadListener;
import jakarta.servlet.ServletException;
import jakarta.servlet.ServletInputStream;
import jakarta.servlet.http.HttpServlet;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletRequestWrapper;
import jakarta.servlet.http.HttpServletResponse;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.logging.Level;
import java.util.logging.Logger;
import org.apache.catalina.Context;
import org.apache.catalina.LifecycleException;
import org.apache.catalina.connector.Connector;
import org.apache.catalina.startup.Tomcat;

/** A {@link Shop} behind streamable HTTP on loopback. It notes what it is sent, and a test may answer in the shop's place. */
final class WebShop extends HttpServlet implements AutoCloseable {
    private static final Logger TOMCAT_LOG = Logger.getLogger("org.apache");

    interface Reply {
        void send(HttpServletResponse response) throws IOException;
    }

    /** By the method of the message. */
    final Map<String, Reply> instead = new ConcurrentHashMap<>();

    volatile String authorization;

    private final List<JsonObject> heard = new CopyOnWriteArrayList<>();
    private final Map<String, CompletableFuture<JsonObject>> firsts = new ConcurrentHashMap<>();
    private final Tomcat tomcat = new Tomcat();
    private final Connector connector = new Connector();
    private volatile HttpServlet server;

    WebShop(Path folder) throws LifecycleException {
        TOMCAT_LOG.setLevel(Level.OFF);
        tomcat.setBaseDir(folder.toString());
        // Tomcat would make its first folder again each time.
        System.clearProperty("catalina.home");
        connector.setProperty("address", "127.0.0.1");
        connector.setProperty("bindOnInit", "false");
        connector.setPort(0);
        tomcat.setConnector(connector);
        Context context = tomcat.addContext("", null);
        Tomcat.addServlet(context, "shop", this).setAsyncSupported(true);
        context.addServletMapping("/*", "shop");
        tomcat.start();
        connector.setPort(connector.getLocalPort());
    }

    /** Puts a new server in place, which knows no session. */
    void serve(Shop shop, Shop.Era era) {
        if (era == Shop.Era.NEWEST) {
            server = HttpServletMcpTransport.builder(shop.newest())
                    .jsonMapper(Shop.JSON)
                    .build();
        } else {
            var sessions = HttpServletStreamableServerTransportProvider.builder()
                    .jsonMapper(Shop.JSON)
                    .build();
            McpServer.sync(sessions)
                    .jsonMapper(Shop.JSON)
                    .tools(shop.forSessions())
                    .build();
            server = sessions;
        }
    }

    void goDown() throws LifecycleException {
        connector.stop();
    }

    void comeUp() throws LifecycleException {
        connector.start();
    }

    /** The entry for it in {@code bowline.mcp}. */
    String settings() {
        return "mcp.shop.url = \"http://127.0.0.1:" + connector.getPort() + "/mcp?key=in-the-url\"\n";
    }

    /** A DELETE counts as a message with that method. */
    List<JsonObject> heard(String method) {
        return heard.stream()
                .filter(message -> method.equals(message.text("method")))
                .toList();
    }

    CompletableFuture<JsonObject> first(String method) {
        return firsts.computeIfAbsent(method, unheard -> new CompletableFuture<>());
    }

    @Override
    protected void service(HttpServletRequest request, HttpServletResponse response)
            throws IOException, ServletException {
        byte[] body = request.getInputStream().readAllBytes();
        JsonObject message = body.length == 0
                ? JsonObject.of("method", request.getMethod())
                : Json.parse(new String(body, UTF_8)).asObject();
        authorization = request.getHeader("Authorization");
        Reply reply = instead.get(message.text("method"));
        heard.add(message);
        first(message.text("method")).complete(message);
        if (reply == null) {
            server.service(rewound(request, body), response);
        } else {
            reply.send(response);
        }
    }

    private static HttpServletRequest rewound(HttpServletRequest request, byte[] body) {
        ByteArrayInputStream bytes = new ByteArrayInputStream(body);
        return new HttpServletRequestWrapper(request) {
            @Override
            public ServletInputStream getInputStream() {
                return new ServletInputStream() {
                    @Override
                    public int read() {
                        return bytes.read();
                    }

                    @Override
                    public int read(byte[] into, int from, int length) {
                        return bytes.read(into, from, length);
                    }

                    @Override
                    public boolean isFinished() {
                        return bytes.available() == 0;
                    }

                    @Override
                    public boolean isReady() {
                        return true;
                    }

                    @Override
                    public void setReadListener(ReadListener listener) {
                        throw new UnsupportedOperationException();
                    }
                };
            }
        };
    }

    @Override
    public void close() throws LifecycleException {
        tomcat.stop();
        tomcat.destroy();
    }
}
