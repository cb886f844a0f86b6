package dev.bowline.server;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.Map;
import java.util.regex.Pattern;
import org.apache.pekko.http.javadsl.model.ContentType;
import org.apache.pekko.http.javadsl.model.ContentTypes;
import org.apache.pekko.http.javadsl.model.HttpResponse;
import org.apache.pekko.http.javadsl.server.AllDirectives;
import org.apache.pekko.http.javadsl.server.PathMatchers;
import org.apache.pekko.http.javadsl.server.Route;
import org.jspecify.annotations.Nullable;

/** The page and the OpenAPI file, from the class path. They hold nothing of a user's, so they need no token. */
final class Page extends AllDirectives {
    private static final String WEBJARS = "/META-INF/resources/webjars/";
    private static final Map<String, String> LIBRARIES =
            Map.of("d3.js", WEBJARS + "d3/7.9.0/dist/d3.min.js", "dagre.js", WEBJARS + "dagre/0.8.4/dist/dagre.min.js");
    private static final Pattern FILE = Pattern.compile("[a-z]+/[a-z0-9-]+\\.(js|css|svg)");
    private static final Map<String, ContentType> TYPES = Map.of(
            "html", ContentTypes.TEXT_HTML_UTF8,
            "json", ContentTypes.APPLICATION_JSON,
            "js", ContentTypes.parse("text/javascript; charset=UTF-8"),
            "css", ContentTypes.parse("text/css; charset=UTF-8"),
            "svg", ContentTypes.parse("image/svg+xml"));

    Route routes(Handlers on) {
        return concat(
                pathSingleSlash(() -> on.onGet(request -> resource("page/index.html"))),
                path("openapi.json", () -> on.onGet(request -> resource("openapi.json"))),
                path(PathMatchers.segment("page").slash(PathMatchers.segments(1, 2)), segments -> {
                    String file = String.join("/", segments);
                    return on.onGet(
                            request -> resource(FILE.matcher(file).matches() ? "page/" + file : LIBRARIES.get(file)));
                }));
    }

    /** Read as a stream, since Pekko's own directive cannot open a jar that lies within another. */
    private static HttpResponse resource(@Nullable String name) {
        try (InputStream in = name == null ? null : Page.class.getResourceAsStream(name)) {
            if (name == null || in == null) {
                throw new HttpError(404, "the page has no such file");
            }
            return Responses.small(
                    requireNonNull(TYPES.get(name.substring(name.lastIndexOf('.') + 1))), in.readAllBytes());
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
