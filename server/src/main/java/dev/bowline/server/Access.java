package dev.bowline.server;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.net.InetAddress;
import java.net.UnknownHostException;
import java.security.MessageDigest;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Where the server listens, and whom it answers. */
final class Access {
    private static final Pattern TOKEN = Pattern.compile("[!-~]{16,1024}");
    private static final Pattern HOST = Pattern.compile("(\\[[0-9a-f:.]+]|[\\w.-]+)(:\\d{1,5})?");
    private static final Pattern LOOPBACK = Pattern.compile("localhost|127(\\.\\d{1,3}){3}|\\[::1]");
    private static final Pattern ADDRESS = Pattern.compile("\\d{1,3}(\\.\\d{1,3}){3}|\\[.*]");

    private final InetAddress address;
    private final Set<String> names;
    private final @Nullable String token;

    /** {@code otherNames} are those by which clients may call the server, besides the host that it binds. */
    Access(String host, @Nullable String token, List<String> otherNames) {
        if (token != null && !TOKEN.matcher(token).matches()) {
            throw new IllegalArgumentException("the token must have 16 to 1024 ASCII characters, and no spaces");
        }
        try {
            this.address = InetAddress.getByName(host);
        } catch (UnknownHostException e) {
            throw new IllegalArgumentException("there is no host " + host, e);
        }
        if (token == null && (!address.isLoopbackAddress() || !otherNames.isEmpty())) {
            throw new IllegalArgumentException("the host " + (otherNames.isEmpty() ? host : otherNames.get(0))
                    + " lets in requests from other computers, so it needs a token");
        }
        this.names = Stream.concat(Stream.of(host), otherNames.stream())
                .map(name -> name.toLowerCase(Locale.ROOT))
                .collect(Collectors.toSet());
        this.token = token;
    }

    InetAddress address() {
        return address;
    }

    /**
     * Refuses what another site's page could make a browser send. Such a page gives its own origin; or it has pointed its
     * own name at this address, and then gives that as the host.
     */
    void checkSite(Optional<String> hostHeader, Optional<String> origin) {
        String authority = hostHeader.orElse("").toLowerCase(Locale.ROOT);
        Matcher host = HOST.matcher(authority);
        if (!host.matches() || !isOurs(host.group(1))) {
            throw new HttpError(
                    403, "the Host \"" + authority + "\" is not this server's; to allow it, use --allow-host");
        }
        if (origin.isPresent()
                && Stream.of("http://", "https://")
                        .noneMatch(scheme -> origin.get().equalsIgnoreCase(scheme + authority))) {
            throw new HttpError(403, "the Origin \"" + origin.get() + "\" is not this server's");
        }
    }

    private boolean isOurs(String host) {
        return LOOPBACK.matcher(host).matches()
                || names.contains(host)
                || (!address.isLoopbackAddress() && ADDRESS.matcher(host).matches());
    }

    boolean admits(Optional<String> authorization) {
        return token == null || MessageDigest.isEqual(tokenIn(authorization).getBytes(UTF_8), token.getBytes(UTF_8));
    }

    void checkToken(Optional<String> authorization) {
        if (!admits(authorization)) {
            throw new HttpError(
                    401,
                    tokenIn(authorization).isEmpty()
                            ? "send the server's token as Authorization: Bearer TOKEN"
                            : "the token is wrong");
        }
    }

    private static String tokenIn(Optional<String> authorization) {
        return authorization
                .filter(value -> value.regionMatches(true, 0, "Bearer ", 0, 7))
                .map(value -> value.substring(7).strip())
                .orElse("");
    }
}
