package dev.bowline.actors;

/** What became of a submission. */
public sealed interface Reply permits Receipt, Reply.Refused, Reply.Overloaded, Reply.Unknown {
    /**
     * Nothing was written, and sending it again as it is, to this machine, would not help.
     *
     * @param machineEnded whether that is because the machine is stopping, has stopped or has failed, and so no fault of the
     *     submission
     */
    record Refused(String reason, boolean machineEnded) implements Reply {
        /** For a fault of the submission. */
        public Refused(String reason) {
            this(reason, false);
        }
    }

    /** The machine has no room for it now. Nothing was written; send it again later. */
    record Overloaded(String reason) implements Reply {
        /** For a full inbox. */
        public Overloaded() {
            this("the machine's inbox is full");
        }
    }

    /** A write failed, and may yet have landed. Send it again under the same submission id. */
    record Unknown(String reason) implements Reply {}
}
