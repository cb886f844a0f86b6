package dev.bowline.kafka;

import static org.assertj.core.api.Assertions.assertThat;

import dev.bowline.core.Emission;
import dev.bowline.core.Trace;
import dev.bowline.core.json.JsonObject;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.Random;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.header.internals.RecordHeaders;
import org.apache.kafka.common.record.TimestampType;
import org.junit.jupiter.api.Test;

class UnsentRecordsTest {
    private static final Instant NOW = Instant.ofEpochMilli(1000);
    private static final List<Emission> FACT = List.of(Emission.fact("k", "said", JsonObject.EMPTY));

    private final UnsentRecords unsent = new UnsentRecords(10, Instant.EPOCH);

    private void add(long offset, long millis, List<Emission> emissions, String problem) {
        var record = new ConsumerRecord<byte[], byte[]>(
                "t",
                0,
                offset,
                millis,
                TimestampType.CREATE_TIME,
                0,
                0,
                null,
                null,
                new RecordHeaders(),
                Optional.empty());
        unsent.add(record, emissions, Trace.NONE, problem, NOW);
    }

    /** As "OFFSET@TIME ... -> NEXT@UP_TO". */
    private String take() {
        return unsent.take()
                .map(batch -> batch.reads().stream()
                                .map(read -> read.item().position() + "@"
                                        + read.item().time().toEpochMilli())
                                .toList()
                        + (batch.isBad()
                                ? " bad"
                                : " -> " + batch.next() + "@" + batch.upTo().toEpochMilli()))
                .orElse("nothing");
    }

    @Test
    void holdsAllDeadlinesUntilTheBrokerHasAnswered() {
        assertThat(take()).isEqualTo("[] -> 10@0");
        assertThat(take()).isEqualTo("nothing");
        unsent.endsAt(10, Instant.ofEpochMilli(900));
        assertThat(take()).isEqualTo("[] -> 10@900");
    }

    @Test
    void whileBehindItIsAsFarAsItsLastRecordAndSaysSoAtEachAnswer() {
        unsent.endsAt(14, Instant.ofEpochMilli(900));
        add(10, 100, FACT, null);
        add(12, 200, FACT, null);
        assertThat(take()).isEqualTo("[10@100, 12@200] -> 13@200");
        unsent.endsAt(20, Instant.ofEpochMilli(950));
        assertThat(take()).isEqualTo("[] -> 13@200");
        unsent.reach(14);
        assertThat(take()).isEqualTo("[] -> 14@900");
    }

    @Test
    void aTimestampCountsOnlyBetweenTheLastEndAndNow() {
        unsent.endsAt(10, Instant.ofEpochMilli(500));
        add(10, -1, FACT, null);
        add(11, 600, FACT, null);
        add(12, 5000, FACT, null);
        add(13, 100, FACT, null);
        assertThat(take()).isEqualTo("[10@500, 11@600, 12@600, 13@500] -> 14@500");
    }

    @Test
    void nothingPassesABadRecordBeforeThatHasBeenTaken() {
        add(10, 100, FACT, null);
        add(11, 110, List.of(), null);
        add(12, 120, List.of(), "torn");
        add(13, 130, List.of(), "torn");
        assertThat(List.of(take(), take(), take(), take()))
                .containsExactly("[10@100] -> 12@120", "[12@120, 13@130] bad", "[] -> 14@130", "nothing");
        assertThat(unsent.bytes()).isZero();
    }

    @Test
    void partitionsThatAreStuckStayWithinTheRoomAndLeaveSomeForAnother() {
        Random random = new Random(17);
        for (int partitions : new int[] {2, 30, 1000}) {
            InputRoom room = new InputRoom(10 << 20, partitions);
            long[] waiting = new long[partitions];
            long held = 0;
            for (int poll = 0; poll < 5000; poll++) {
                int partition = 1 + random.nextInt(partitions - 1);
                for (int left = room.wantsMore(0, waiting[partition], held) ? 500 : 0;
                        left > 0 && room.keeps(waiting[partition], held);
                        left--) {
                    int size = 500 + random.nextInt(1000);
                    waiting[partition] += size;
                    held += size;
                }
            }
            assertThat(held).isBetween(1L << 19, room.bytes());
            assertThat(room.wantsMore(0, 0, held)).isTrue();
        }
    }
}
