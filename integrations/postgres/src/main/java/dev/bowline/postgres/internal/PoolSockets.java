package dev.bowline.postgres.internal;

import java.io.IOException;
import java.net.InetAddress;
import java.net.Socket;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.WeakHashMap;
import javax.net.SocketFactory;

/**
 * Makes the sockets of this JVM's connection pools, so that they can be closed when their server has gone silent. Otherwise a call
 * that was under way would keep its thread and its place in the pool for minutes, and hold up both a recovery and a stop. The
 * driver makes an instance by name.
 */
public final class PoolSockets extends SocketFactory {
    /** The id of the database that each leads to. */
    private static final Map<Socket, String> MADE = new WeakHashMap<>();

    private final String databaseId;

    public PoolSockets(String databaseId) {
        this.databaseId = databaseId;
    }

    /** The driver's properties that choose this factory. There are none if the driver's class loader might not find it. */
    static Map<String, String> propertiesFor(String url, String id) throws SQLException {
        ClassLoader drivers = DriverManager.getDriver(url).getClass().getClassLoader();
        return Objects.equals(drivers, PoolSockets.class.getClassLoader()) && !url.contains("socketFactory")
                ? Map.of("socketFactory", PoolSockets.class.getName(), "socketFactoryArg", id)
                : Map.of();
    }

    static void closeAll(String id) {
        List<Socket> sockets;
        synchronized (MADE) {
            sockets = MADE.entrySet().stream()
                    .filter(made -> made.getValue().equals(id))
                    .map(Map.Entry::getKey)
                    .toList();
        }
        for (Socket socket : sockets) {
            try {
                socket.close();
            } catch (IOException broken) {
                // Its user fails either way.
            }
        }
    }

    private Socket noted(Socket socket) {
        synchronized (MADE) {
            MADE.put(socket, databaseId);
        }
        return socket;
    }

    @Override
    public Socket createSocket() {
        return noted(new Socket());
    }

    @Override
    public Socket createSocket(String host, int port) throws IOException {
        return noted(new Socket(host, port));
    }

    @Override
    public Socket createSocket(InetAddress host, int port) throws IOException {
        return noted(new Socket(host, port));
    }

    @Override
    public Socket createSocket(String host, int port, InetAddress local, int localPort) throws IOException {
        return noted(new Socket(host, port, local, localPort));
    }

    @Override
    public Socket createSocket(InetAddress host, int port, InetAddress local, int localPort) throws IOException {
        return noted(new Socket(host, port, local, localPort));
    }
}
