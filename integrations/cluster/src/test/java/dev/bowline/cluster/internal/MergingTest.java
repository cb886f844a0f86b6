package dev.bowline.cluster.internal;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.bowline.actors.Receipt;
import dev.bowline.actors.Reply;
import dev.bowline.core.reading.Reading;
import dev.bowline.core.reading.Waiting;
import java.time.Instant;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class MergingTest {
    /** When the items of each partition began to wait. Some times are shared, and one partition has nothing. */
    private static final List<List<Integer>> SECONDS =
            List.of(List.of(2, 2, 3, 9), List.of(), List.of(1, 2, 4, 5, 6, 7, 8), List.of(9));

    /** Each key is a partition and a place in it. */
    private static final List<String> OLDEST_FIRST =
            List.of("2/0", "0/0", "0/1", "2/1", "0/2", "2/2", "2/3", "2/4", "2/5", "2/6", "0/3", "3/0");

    @Test
    void aPartThatIsRefusedIsFinalAndSaysThatOthersMayBeWritten() {
        Reply refused = new Reply.Refused("the key is too large");

        assertThat(Merging.replies(List.of(new Reply.Overloaded(), refused))).isEqualTo(refused);
        assertThat(Merging.replies(List.of(new Receipt(1, 1), refused)))
                .isEqualTo(
                        new Reply.Refused("the key is too large; its facts for other partitions may be on their logs"));
    }

    @Test
    void aSubmissionThatOnlySomePartitionsTookIsNeitherReceiptNorRefusal() {
        assertThat(Merging.replies(List.of(new Receipt(7, 2), new Receipt(3, 1))))
                .isEqualTo(new Receipt(7, 3));
        assertThat(Merging.replies(List.of(new Receipt(7, 2), new Reply.Overloaded())))
                .isInstanceOf(Reply.Unknown.class);
        assertThat(Merging.replies(List.of(new Reply.Overloaded(), new Reply.Unknown("away"))))
                .isEqualTo(new Reply.Unknown("away"));
        assertThat(Merging.replies(List.of(new Reply.Overloaded(), new Reply.Overloaded())))
                .isEqualTo(new Reply.Overloaded());
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 2, 3, 5, 11, 12, 13})
    void pagesGoThroughAllPartitionsOldestFirstWithNoGapOrRepeat(int limit) {
        String after = null;
        for (int first = 0; first < OLDEST_FIRST.size(); first += limit) {
            int end = Math.min(first + limit, OLDEST_FIRST.size());
            Waiting page = page(after, limit);

            assertThat(page.items()).extracting(Waiting.Item::key).isEqualTo(OLDEST_FIRST.subList(first, end));
            assertThat(page.next() == null).isEqualTo(end == OLDEST_FIRST.size());
            after = page.next();
        }
    }

    @Test
    void eachItemsCursorLeadsToTheItemsAfterIt() {
        List<Waiting.Item> all = page(null, 100).items();

        assertThat(all).hasSameSizeAs(OLDEST_FIRST);
        for (int i = 0; i < all.size(); i++) {
            assertThat(page(all.get(i).cursor(), 100).items()).isEqualTo(all.subList(i + 1, all.size()));
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "7", "1.2.3", "1.2.3.4.5"})
    void aCursorForAnotherNumberOfPartitionsIsRefused(String after) {
        assertThatThrownBy(() -> page(after, 1))
                .isInstanceOf(IllegalArgumentException.class)
                .hasMessageContaining("an earlier page");
    }

    private static Waiting page(String after, int limit) {
        List<String> cursors = Merging.cursors(after, SECONDS.size());
        return Merging.waiting(
                IntStream.range(0, SECONDS.size())
                        .mapToObj(partition -> pageOf(partition, cursors.get(partition), limit))
                        .toList(),
                cursors,
                limit);
    }

    private static Waiting pageOf(int partition, String after, int limit) {
        List<Integer> seconds = SECONDS.get(partition);
        int first = after.isEmpty() ? 0 : Integer.parseInt(after) + 1;
        int end = Math.min(first + limit, seconds.size());
        return new Waiting(
                IntStream.range(first, end)
                        .mapToObj(n -> new Waiting.Item(
                                partition + "/" + n,
                                Waiting.Kind.BARRIER,
                                "ship",
                                Instant.ofEpochSecond(seconds.get(n)),
                                String.valueOf(n),
                                new Reading.Barrier("ship", partition + "/" + n, List.of(), List.of())))
                        .toList(),
                end < seconds.size() ? String.valueOf(end - 1) : null);
    }
}
