package dev.bowline.actors;

/** A submission that got no receipt. */
public final class SubmissionException extends RuntimeException {
    private final transient Reply reply;

    /** For any reply but a receipt. */
    public SubmissionException(Reply reply) {
        // No stack trace: it would show only an actor's thread, and an overloaded machine makes many of these.
        super(describe(reply), null, false, false);
        this.reply = reply;
    }

    private static String describe(Reply reply) {
        if (reply instanceof Reply.Refused refused) {
            return refused.reason();
        }
        return reply instanceof Reply.Unknown unknown
                ? "the submission may or may not be on the log: " + unknown.reason()
                : ((Reply.Overloaded) reply).reason();
    }

    /** Whether it was refused, the machine was overloaded, or its fate is unknown. */
    public Reply reply() {
        return reply;
    }
}
