package dev.bowline.membrane.internal;

import dev.bowline.core.Tuple;
import dev.bowline.core.internal.FactTypes;
import dev.bowline.core.internal.log.Commit;
import dev.bowline.membrane.AlarmClock;
import dev.bowline.membrane.Request;
import java.time.Duration;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.Executor;
import org.jspecify.annotations.Nullable;

/**
 * The text that controllers have generated so far, by key. Followers pull it with a {@link TextCursor}, so nothing is queued for
 * them, and none runs on a controller's thread. The logs of one machine in this JVM share it, as they do their controllers.
 * Thread-safe.
 */
public final class Drafts {
    static final int KEY_CHARS_MAX = 1 << 20;
    static final int KEY_CALLS_MAX = 256;

    /** Each sweep answers all who wait, so that those who have gone leave nothing. */
    static final Duration SWEEP_EVERY = Duration.ofSeconds(10);

    /** For so many sweeps an ended call is kept for slow followers, and a key that nobody asks about counts as followed. */
    static final int SWEEPS_KEPT = 3;

    private record Id(String idempotencyKey, long offset) {}

    /** The calls on one key that have had text, in the order of their first. */
    private static final class Channel {
        final Map<Long, Draft> drafts = new LinkedHashMap<>();
        int chars;
        int sweepsFollowed;
        long forgottenBefore;

        @Nullable
        CompletableFuture<Boolean> changed;
    }

    private final AlarmClock clock;
    private final Executor followers;
    private final long charsMax;
    private final Map<Id, Draft> open = new HashMap<>();
    private final Map<@Nullable String, Channel> channels = new HashMap<>();
    private long chars;
    private boolean isSweeping;

    /** Those who have had to wait are answered on {@code followers}. */
    public Drafts(AlarmClock clock, Executor followers, long charsMax) {
        this.clock = clock;
        this.followers = followers;
        this.charsMax = charsMax;
    }

    /** One request's text, from its first send until it is withdrawn. */
    final class Draft {
        private final Id id;
        private final @Nullable String key;
        private String asker = "";
        private String uid = "";
        private int attempt;
        private boolean takesText;
        private boolean hasEnded;
        private int sweepsKept = SWEEPS_KEPT;
        private @Nullable StringBuilder text;

        /** Null until its first text, and once it has been let go. */
        private @Nullable Channel channel;

        private Draft(Request request) {
            this.id = new Id(request.idempotencyKey(), request.offset());
            this.key = request.key();
        }

        /** Takes the text of this attempt, and of no other. */
        void begin(int number) {
            synchronized (Drafts.this) {
                open.put(id, this);
                attempt = number;
                takesText = true;
            }
        }

        /** The attempt is over. Its text stands only if it has answered. */
        void close(boolean hasAnswered) {
            synchronized (Drafts.this) {
                open.remove(id, this);
                takesText = false;
                if (!hasAnswered) {
                    discard();
                }
            }
        }

        /** No attempt follows the one that was closed last. */
        void end() {
            synchronized (Drafts.this) {
                hasEnded = true;
                if (channel != null && channel.sweepsFollowed > 0) {
                    wake(channel);
                } else {
                    letGo();
                }
            }
        }

        /** Its request is still open, and may be sent again from scratch, here or on another node. */
        void abandon() {
            synchronized (Drafts.this) {
                close(false);
                letGo();
            }
        }

        private void discard() {
            takesText = false;
            if (channel != null && text != null) {
                channel.chars -= text.length();
                chars -= text.length();
                text = null;
                wake(channel);
            }
        }

        private void letGo() {
            discard();
            if (channel != null) {
                channel.drafts.remove(id.offset());
                if (channel.drafts.isEmpty() && channel.sweepsFollowed == 0) {
                    channels.remove(key);
                }
                channel = null;
            }
        }

        private TextCursor.Call asCall() {
            CharSequence soFar = text == null ? "" : text;
            return new TextCursor.Call(
                    new TextCursor.Mark(id.offset(), asker, uid, attempt, soFar.length(), hasEnded), soFar);
        }
    }

    Draft of(Request request) {
        return new Draft(request);
    }

    /** Text that has no room is discarded with the rest of its attempt, so that nobody takes a part for the whole. */
    public synchronized void append(Request request, String piece) {
        Draft draft = open.get(new Id(request.idempotencyKey(), request.offset()));
        if (draft == null || !draft.takesText || draft.attempt != request.attempt() || piece.isEmpty()) {
            return;
        }
        Channel channel = draft.channel == null ? admit(draft, request) : draft.channel;
        if (channel == null
                || request.offset() < channel.forgottenBefore
                || piece.length() > Math.min(KEY_CHARS_MAX - channel.chars, charsMax - chars)) {
            draft.discard();
            return;
        }
        draft.text = draft.text == null ? new StringBuilder(piece) : draft.text.append(piece);
        channel.chars += piece.length();
        chars += piece.length();
        wake(channel);
    }

    /** Gives it a place on its key, if there is one. It takes over that of an earlier send of its request. */
    private @Nullable Channel admit(Draft draft, Request request) {
        Channel known = channels.get(draft.key);
        if (known != null && known.drafts.containsKey(request.offset())) {
            known.drafts.get(request.offset()).letGo();
        } else if (known != null && known.drafts.size() >= KEY_CALLS_MAX) {
            known.drafts.values().stream()
                    .filter(other -> other.hasEnded)
                    .findFirst()
                    .ifPresent(Draft::letGo);
        }
        Channel channel = channels.computeIfAbsent(draft.key, key -> new Channel());
        if (channel.drafts.size() < KEY_CALLS_MAX) {
            channel.drafts.put(request.offset(), draft);
            draft.channel = channel;
            draft.asker = request.asker();
            draft.uid = request.uid();
        }
        return draft.channel;
    }

    private void wake(Channel channel) {
        if (channel.changed != null) {
            CompletionStage<Boolean> unused = channel.changed.completeAsync(() -> true, followers);
            channel.changed = null;
        }
    }

    /** The next step of a follower. If it has seen everything, that waits for a change or a sweep, and may then be empty. */
    public synchronized CompletionStage<TextCursor.Step> after(String key, TextCursor cursor) {
        Channel channel = channels.computeIfAbsent(key, unused -> new Channel());
        channel.sweepsFollowed = SWEEPS_KEPT;
        sweepLater();
        TextCursor.Step step = step(channel, cursor);
        if (!step.events().isEmpty()) {
            return CompletableFuture.completedStage(step);
        } else if (channel.changed == null) {
            channel.changed = new CompletableFuture<>();
        }
        return channel.changed.thenApply(changed -> step(channel, cursor));
    }

    private synchronized TextCursor.Step step(Channel channel, TextCursor cursor) {
        return cursor.towards(
                channel.drafts.values().stream().map(Draft::asCall).toList());
    }

    /** Drops the text of the keys that this commit forgets. */
    public void forgetKeysOf(Commit commit) {
        for (Tuple tuple : isEmpty() ? List.<Tuple>of() : commit.tuples()) {
            if (tuple.isFact(FactTypes.FORGOTTEN)) {
                forget(tuple.key(), tuple.offset());
            }
        }
    }

    private synchronized void forget(@Nullable String key, long offset) {
        Channel channel = channels.get(key);
        if (channel != null) {
            channel.forgottenBefore = offset;
            channel.drafts.values().forEach(Draft::discard);
        }
    }

    /** Whether it has no text and no follower. */
    synchronized boolean isEmpty() {
        return channels.isEmpty();
    }

    private void sweepLater() {
        if (!isSweeping) {
            isSweeping = true;
            clock.set(clock.now().plus(SWEEP_EVERY), () -> followers.execute(this::sweep));
        }
    }

    private synchronized void sweep() {
        isSweeping = false;
        for (Channel channel : List.copyOf(channels.values())) {
            if (channel.sweepsFollowed > 0) {
                wake(channel);
                sweepLater();
                channel.sweepsFollowed--;
                for (Draft draft : List.copyOf(channel.drafts.values())) {
                    if (draft.hasEnded && (--draft.sweepsKept == 0 || channel.sweepsFollowed == 0)) {
                        draft.letGo();
                    }
                }
            }
        }
        channels.values().removeIf(channel -> channel.drafts.isEmpty() && channel.sweepsFollowed == 0);
    }
}
