package dev.bowline.membrane.internal;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.bowline.membrane.TextEvent;
import dev.bowline.membrane.TextEvent.Kind;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * What one follower has been told of a key's calls. The follower keeps it, so a question can be asked again, also of another
 * node, with no gap or repeat.
 */
public record TextCursor(boolean hasJoined, List<Mark> marks) {
    public static final TextCursor START = new TextCursor(false, List.of());

    /** The most text in one {@link Step}. */
    static final int STEP_CHARS_MAX = 4096;

    /** How far one call has come: {@code length} characters of this attempt. */
    public record Mark(long offset, String asker, String uid, int attempt, int length, boolean hasEnded) {
        private TextEvent event(Kind kind, String text) {
            return new TextEvent(kind, asker, uid, text);
        }
    }

    /** A call as it stands. An attempt's text only grows, or is emptied for good. */
    record Call(Mark end, CharSequence text) {}

    /** What to tell a follower, and where that leaves it. */
    public record Step(List<TextEvent> events, TextCursor next) {}

    Step towards(List<Call> calls) {
        List<TextEvent> events = new ArrayList<>();
        if (!hasJoined) {
            events.add(new TextEvent(Kind.JOINED, "", "", ""));
        }
        Map<Long, Mark> told = new LinkedHashMap<>();
        marks.forEach(mark -> told.put(mark.offset(), mark));
        List<Mark> next = new ArrayList<>();
        int room = STEP_CHARS_MAX;
        for (Call call : calls) {
            Mark end = call.end();
            Mark last = told.remove(end.offset());
            boolean isSameAttempt = last != null && last.attempt() == end.attempt();
            if (end.hasEnded() && (!hasJoined || (last != null && isSameAttempt && last.hasEnded()))) {
                next.add(end);
                continue;
            }
            int from = last == null || last.hasEnded() ? 0 : last.length();
            if (from > 0 && (!isSameAttempt || end.length() < from)) {
                events.add(end.event(Kind.DISCARDED, ""));
                from = 0;
            }
            int to = Math.min(end.length(), from + room);
            boolean goesOn = to < end.length() || !end.hasEnded();
            if (goesOn && to > from && Character.isHighSurrogate(call.text().charAt(to - 1))) {
                to--;
            }
            if (to > from) {
                events.add(end.event(Kind.TEXT, wellFormed(call.text().subSequence(from, to))));
            }
            if (!goesOn) {
                events.add(end.event(Kind.ENDED, ""));
            }
            // A later call must not overtake the rest of this one.
            room = end.length() - from > room ? 0 : room - (to - from);
            next.add(new Mark(end.offset(), end.asker(), end.uid(), end.attempt(), to, !goesOn));
        }
        // These ended long ago, or their partition has moved.
        told.values().stream()
                .filter(lost -> !lost.hasEnded() && lost.length() > 0)
                .forEach(lost -> events.add(0, lost.event(Kind.DISCARDED, "")));
        return new Step(events, new TextCursor(true, next));
    }

    /** The round trip replaces any half of a surrogate pair, which JSON would refuse. */
    private static String wellFormed(CharSequence text) {
        return new String(text.toString().getBytes(UTF_8), UTF_8);
    }
}
