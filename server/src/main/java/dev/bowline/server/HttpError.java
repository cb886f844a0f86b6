package dev.bowline.server;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.bowline.actors.MachineException;
import dev.bowline.actors.Reply;
import dev.bowline.actors.SubmissionException;
import dev.bowline.core.StorageUnavailableException;
import dev.bowline.core.TrimmedException;
import dev.bowline.core.json.JsonObject;
import dev.bowline.files.BadInput;
import dev.bowline.gpu.GraphException;
import dev.bowline.gpu.NoDeviceException;
import dev.bowline.membrane.Stages;
import java.util.Optional;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.RejectedExecutionException;
import org.apache.pekko.http.javadsl.model.ContentTypes;
import org.apache.pekko.http.javadsl.model.HttpResponse;
import org.apache.pekko.http.javadsl.model.headers.RawHeader;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/** A request that is not served. It is answered with the status and {@code {"error": message}}. */
final class HttpError extends RuntimeException {

    private static final int LENGTH_MAX = 2000;

    private final int status;
    private final JsonObject fields;

    HttpError(int status, @Nullable String message) {
        this(status, message, JsonObject.EMPTY);
    }

    private HttpError(int status, @Nullable String message, JsonObject fields) {
        super(message, null, false, false);
        this.fields = fields;
        this.status = status;
    }

    int status() {
        return status;
    }

    static void throwIf(int status, Optional<String> problem) {
        if (problem.isPresent()) {
            throw new HttpError(status, problem.get());
        }
    }

    /** The same answer, but an {@link IllegalArgumentException} from the machine is the client's mistake. */
    static <T> CompletionStage<T> onBadArgument(int status, CompletionStage<T> answer) {
        return answer.exceptionally(thrown -> {
            throw Stages.causeOf(thrown) instanceof IllegalArgumentException bad && !(bad instanceof TrimmedException)
                    ? new HttpError(status, bad.getMessage())
                    : of(thrown);
        });
    }

    /** The answer to whatever a handler threw. */
    static HttpError of(Throwable wrapped) {
        Throwable thrown = Stages.causeOf(wrapped);
        if (thrown instanceof HttpError problem) {
            return problem;
        } else if (thrown instanceof SubmissionException failure) {
            Reply reply = failure.reply();
            boolean unfit = reply instanceof Reply.Refused refused && !refused.machineEnded();
            int status = unfit ? 422 : reply instanceof Reply.Overloaded ? 429 : 503;
            return new HttpError(status, failure.getMessage());
        } else if (thrown instanceof TrimmedException trimmed) {
            return new HttpError(410, trimmed.getMessage(), JsonObject.of("firstOffset", trimmed.firstOffset()));
        } else if (thrown instanceof RejectedExecutionException) {
            return new HttpError(429, thrown.getMessage());
        } else if (thrown instanceof BadInput) {
            return new HttpError(422, thrown.getMessage());
        } else if (thrown instanceof MachineException || thrown instanceof StorageUnavailableException) {
            return new HttpError(503, thrown.getMessage());
        }
        // Asked first by name, since the graph's classes may be absent.
        boolean ofGraph = thrown.getClass().getName().startsWith("dev.bowline.gpu.");
        if (ofGraph && (thrown instanceof GraphException || thrown instanceof NoDeviceException)) {
            return new HttpError(thrown instanceof GraphException ? 422 : 503, thrown.getMessage());
        }
        LoggerFactory.getLogger(HttpError.class).error("a request failed", thrown);
        return new HttpError(500, "the server failed; its standard error says why");
    }

    HttpResponse toResponse() {
        String text = String.valueOf(getMessage());
        String cut = text.length() > LENGTH_MAX ? text.substring(0, LENGTH_MAX) + "…" : text;
        // The round trip replaces any half of a surrogate pair, which a client's text or the cut may leave.
        String shown = new String(cut.getBytes(UTF_8), UTF_8);
        HttpResponse response = HttpResponse.create()
                .withStatus(status)
                .withEntity(
                        ContentTypes.APPLICATION_JSON,
                        JsonObject.builder().put("error", shown).putAll(fields).build() + "\n");
        return switch (status) {
            case 401 -> response.addHeader(RawHeader.create("WWW-Authenticate", "Bearer"));
            case 429, 503 -> response.addHeader(RawHeader.create("Retry-After", "1"));
            default -> response;
        };
    }
}
