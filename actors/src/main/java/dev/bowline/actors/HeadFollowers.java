package dev.bowline.actors;

import dev.bowline.actors.internal.Head;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;

/** The durable end of the log, and the readers who wait for it to move. */
final class HeadFollowers {
    private record Follower(long sequence, Consumer<Head> reply) {}

    private final List<Follower> followers = new ArrayList<>();
    private Head head = new Head(0, 0);

    void advance(Head next) {
        if (!next.equals(head)) {
            head = next;
            List<Follower> waiting = List.copyOf(followers);
            followers.clear();
            waiting.forEach(follower -> follow(follower.sequence(), follower.reply()));
        }
    }

    /** Gives the head once it has passed this commit. */
    void follow(long sequence, Consumer<Head> reply) {
        if (head.sequence() > sequence) {
            reply.accept(head);
        } else {
            followers.add(new Follower(sequence, reply));
        }
    }

    Head head() {
        return head;
    }
}
