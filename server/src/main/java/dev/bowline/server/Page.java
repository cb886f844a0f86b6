package dev.bowline.server;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import org.apache.pekko.http.javadsl.model.ContentType;
import org.apache.pekko.http.javadsl.model.ContentTypes;
import org.apache.pekko.http.javadsl.model.HttpResponse;

/** The page and the OpenAPI file, from the class path. They hold nothing of a user's, so they need no token. */
final class Page {
    private static final String D3 = "/META-INF/resources/webjars/d3/7.9.0/dist/d3.min.js";
    private static final Pattern FOLDER = Pattern.compile("[a-z]+");
    private static final Pattern FILE = Pattern.compile("[a-z0-9-]+\\.(js|css|svg)");
    private static final Map<String, ContentType> TYPES = Map.of(
            "html", ContentTypes.TEXT_HTML_UTF8,
            "json", ContentTypes.APPLICATION_JSON,
            "js", ContentTypes.parse("text/javascript; charset=UTF-8"),
            "css", ContentTypes.parse("text/css; charset=UTF-8"),
            "svg", ContentTypes.parse("image/svg+xml"));

    private Page() {}

    static List<Endpoint> endpoints() {
        return List.of(
                Endpoint.plain("GET", "/", call -> resource("page/index.html")),
                Endpoint.plain("GET", "/openapi.json", call -> resource("openapi.json")),
                Endpoint.plain("GET", "/page/d3.js", call -> resource(D3)),
                Endpoint.plain("GET", "/page/{folder}/{file}", Page::file));
    }

    private static HttpResponse file(ApiRequest call) {
        if (!FOLDER.matcher(call.segment("folder")).matches()
                || !FILE.matcher(call.segment("file")).matches()) {
            throw new HttpError(404, "the page has no such file");
        }
        return resource("page/" + call.segment("folder") + "/" + call.segment("file"));
    }

    private static HttpResponse resource(String name) {
        try (InputStream in = Page.class.getResourceAsStream(name)) {
            if (in == null) {
                throw new HttpError(404, "the page has no such file");
            }
            return Responses.bytes(
                    requireNonNull(TYPES.get(name.substring(name.lastIndexOf('.') + 1))), in.readAllBytes());
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
