package dev.bowline.core;

/**
 * The most of the JVM's heap that each kind of use may take. A size in the settings is lowered to its share, so a small
 * heap refuses work sooner instead of running out. They are ceilings, of which few are reached at once.
 */
public enum HeapShare {
    /** What all the machines of a JVM hold for their keys: clews, open requests, deadlines and failures. */
    STATE(45),
    /** A run of a graph, with the cache of its executor. Large runs take turns. */
    GRAPHS(20),
    /** Submissions that wait to be written, in each of a machine's two queues. */
    SUBMISSIONS(4),
    /** One submission, and again what is derived from it, which may also borrow what the state has to spare. */
    WAVE(8),
    /** Commits that have been read back from journals, whether cached or on their way to a reader. */
    READING(6),
    /** The bodies of HTTP requests in progress, and the values parsed from them. */
    BODIES(15),
    /** The replies of models and HTTP services, while they are received and parsed. */
    REPLIES(10),
    /** All that the composer keeps: uploads, results and cached values. */
    COMPOSER(12);

    private final int percent;

    HeapShare(int percent) {
        this.percent = percent;
    }

    public long bytes() {
        return Runtime.getRuntime().maxMemory() / 100 * percent;
    }

    /** That many bytes, or this share if it is less. */
    public long atMost(long bytes) {
        return Math.min(bytes, bytes());
    }
}
