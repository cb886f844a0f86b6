package dev.bowline.app.postgres;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.net.URI;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;

/** Stands between a machine and the test's server, on a free loopback port, so that a test can break the way between them. */
final class Relay implements AutoCloseable {
    private final String direct;
    private final int serverPort;
    private final ServerSocket listener;
    private final Set<Socket> sockets = ConcurrentHashMap.newKeySet();
    private volatile CompletableFuture<Boolean> thawed = CompletableFuture.completedFuture(true);
    private volatile boolean isCut;

    Relay(String url) {
        this.direct = url;
        this.serverPort = URI.create(url.substring("jdbc:".length())).getPort();
        try {
            listener = new ServerSocket(0, 50, InetAddress.getByAddress(new byte[] {127, 0, 0, 1}));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        inBackground(this::accept);
    }

    String url() {
        return direct.replace(":" + serverPort + "/", ":" + listener.getLocalPort() + "/");
    }

    /** As a server that is down: connections end, and so do new ones. */
    void cut() {
        isCut = true;
        sockets.forEach(this::end);
    }

    /** As a host that has vanished: nothing passes, and neither side is told. */
    void freeze() {
        thawed = new CompletableFuture<>();
    }

    void mend() {
        isCut = false;
        thawed.complete(true);
    }

    private void accept() {
        while (!listener.isClosed()) {
            try {
                Socket client = listener.accept();
                Socket server = new Socket(listener.getInetAddress(), serverPort);
                sockets.add(client);
                sockets.add(server);
                inBackground(() -> pass(client, server));
                inBackground(() -> pass(server, client));
            } catch (IOException closed) {
                return;
            }
        }
    }

    private void pass(Socket from, Socket to) {
        byte[] buffer = new byte[8192];
        try {
            to.setTcpNoDelay(true);
            for (int length; !isCut && (length = from.getInputStream().read(buffer)) >= 0; ) {
                thawed.join();
                to.getOutputStream().write(buffer, 0, length);
            }
        } catch (IOException ended) {
            // Either side has gone, and the other is told below.
        }
        thawed.join();
        end(from);
        end(to);
    }

    private void end(Socket socket) {
        sockets.remove(socket);
        try {
            socket.close();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private static void inBackground(Runnable work) {
        Thread thread = new Thread(work, "relay");
        thread.setDaemon(true);
        thread.start();
    }

    @Override
    public void close() throws IOException {
        listener.close();
        cut();
        thawed.complete(true);
    }
}
