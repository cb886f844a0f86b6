package dev.bowline.server;

import org.apache.pekko.event.LoggingAdapter;
import org.apache.pekko.http.ParsingErrorHandler;
import org.apache.pekko.http.javadsl.model.HttpResponse;
import org.apache.pekko.http.scaladsl.model.ErrorInfo;
import org.apache.pekko.http.scaladsl.model.StatusCode;
import org.apache.pekko.http.scaladsl.settings.ServerSettings;

/** Answers what Pekko HTTP cannot parse, in the form of any other refusal. {@code reference.conf} names it. */
final class MalformedRequests extends ParsingErrorHandler {
    @Override
    public HttpResponse handle(StatusCode status, ErrorInfo problem, LoggingAdapter log, ServerSettings settings) {
        // A space in the target passes for its end, and what follows it for a version.
        String cause = status.intValue() == 505
                ? "the request line must be METHOD TARGET HTTP/1.1, with no space in the target"
                : problem.summary();
        return new HttpError(status.intValue() >= 500 ? 400 : status.intValue(), cause).toResponse();
    }
}
