package dev.bowline.mcp;

import io.modelcontextprotocol.modern.JsonRpc.JSONRPCNotification;
import io.modelcontextprotocol.modern.client.transport.McpClientTransport;
import reactor.core.publisher.Mono;

/** The way to one run of a server's process, or to one HTTP session. Cancelling an exchange tells the server so. */
interface Link extends McpClientTransport {
    JSONRPCNotification INITIALIZED = new JSONRPCNotification("notifications/initialized");

    /** Ends a handshake that has agreed on this revision of the protocol. */
    Mono<Void> confirm(String revision);

    /** Whether the next request needs a new link. */
    boolean isGone();

    /** Lets the server end in its own way, and waits a few seconds at most. */
    void close();

    /** Releases at once what the link holds. */
    void abandon();

    /** There was no link, or it was gone before the server took the request up, so sending it on a new link repeats nothing. */
    final class Gone extends RuntimeException {
        Gone(Throwable sign) {
            super(null, sign, false, false);
        }
    }
}
