package dev.bowline.core.internal.log;

/** Names a request or failure within its key. A knot and a bind may share an id, and so a uid. */
record Uid(String text, boolean ofKnot) {
    static Uid of(OpenRequest request) {
        return new Uid(request.uid(), request.isOfKnot());
    }
}
