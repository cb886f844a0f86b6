package dev.bowline.membrane.internal.http;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.bowline.core.Cause;
import dev.bowline.membrane.Answer;
import java.net.http.HttpClient;
import java.net.http.HttpHeaders;
import java.net.http.HttpResponse;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Flow;
import java.util.function.Consumer;
import org.junit.jupiter.api.Test;

class IncomingReplyTest {
    private ReplyBudget budget = new ReplyBudget(4 << 20);
    private String endpoint = "depot";

    private record Head(int statusCode, HttpHeaders headers, HttpClient.Version version)
            implements HttpResponse.ResponseInfo {}

    /** Keeps the events that start with a plus, until one says END. */
    private static final class Keeper implements EventReader {
        private final StringBuilder text = new StringBuilder();

        @Override
        public boolean read(String data, Consumer<String> kept) {
            if (data.startsWith("+")) {
                text.append(data);
                kept.accept(data);
            }
            return !data.equals("END");
        }

        @Override
        public String body() {
            return text.toString();
        }
    }

    /** A connection that has delivered one piece of a body. */
    private final class Connection implements Flow.Subscription {
        final IncomingReply reply = new IncomingReply(budget, endpoint, Credential.NONE, new Keeper());
        long demand;
        boolean closed;

        Connection(String piece) {
            reply.apply(new Head(200, HttpHeaders.of(Map.of(), (name, value) -> true), HttpClient.Version.HTTP_1_1));
            reply.onSubscribe(this);
            demand--;
            reply.onNext(List.of(ByteBuffer.wrap(piece.getBytes(UTF_8))));
        }

        HttpReply end() {
            reply.onComplete();
            return reply.soFar().orElseThrow();
        }

        @Override
        public void request(long count) {
            demand += count;
        }

        @Override
        public void cancel() {
            closed = true;
        }
    }

    @Test
    void smallNumbersAreRefusedWhereAsManyBytesOfTextAreNot() {
        Connection numbers = new Connection("[" + "1,".repeat(100_000) + "1]");

        assertThat(numbers.closed).isTrue();
        assertThat(numbers.end().loss())
                .isEqualTo(Answer.failed(Cause.LIMIT, "the reply would take over 3 MiB of the heap once parsed"));
        assertThat(new Connection("ab".repeat(100_000)).end().text()).hasSize(200_000);
    }

    @Test
    void noHeapAdmitsMoreThanSixteenMebibytes() {
        budget = new ReplyBudget(Long.MAX_VALUE);

        assertThat(new Connection("a".repeat((16 << 20) + 1)).end().loss())
                .isEqualTo(Answer.failed(Cause.LIMIT, "the reply is over 16 MiB"));
    }

    @Test
    void findsEventsWhereverTheBytesAreSplit() {
        Connection connection = new Connection("");
        String stream = "\uFEFF: alive\r\n\r\nevent: a\r\ndata: +Zo\u00EB\r\ndata:2\r\n\r\nodd\rdata:+b\r\rdata: +c";
        for (byte next : stream.getBytes(UTF_8)) {
            connection.reply.onNext(List.of(ByteBuffer.wrap(new byte[] {next})));
        }

        assertThat(connection.end().text()).isEqualTo("+Zo\u00EB\n2+b+c");
    }

    @Test
    void ofAStreamOnlyWhatIsKeptAndTheUnfinishedEventCount() {
        String event = "a".repeat(1000) + "\n\n";
        Answer tooLarge = Answer.failed(Cause.LIMIT, "the reply would take over 3 MiB of the heap once parsed");

        assertThat(new Connection(("data: " + event).repeat(600)).end().loss()).isNull();
        assertThat(new Connection(("data: +" + event).repeat(600)).end().loss()).isEqualTo(tooLarge);
        assertThat(new Connection("data: " + "a".repeat(600_000)).end().loss()).isEqualTo(tooLarge);
    }

    @Test
    void aStreamEndsWhenItsReaderSaysSo() {
        IncomingReply reply = new Connection("data: +a\n\ndata: END\n\ndata: +b\n\n").reply;

        assertThat(reply.getBody()).isCompletedWithValue(true);
        assertThat(reply.soFar().orElseThrow().text()).isEqualTo("+a");
    }

    @Test
    void aBodyThatHasYetToStartIsLost() {
        assertThat(new Connection("").reply.soFar().orElseThrow().loss())
                .isEqualTo(Answer.failed(Cause.INVALID, "the reply broke off"));
    }

    @Test
    void aStalledReplyHoldsUpNoneThatFitsAnotherEndpointsPart() {
        Connection stalled = new Connection("a".repeat(500_000));
        endpoint = "bank";
        Connection healthy = new Connection("a".repeat(250_000));
        assertThat(healthy.demand).isOne();
        healthy.reply.release();

        Connection pastItsPart = new Connection("a".repeat(300_000));
        assertThat(pastItsPart.demand).isZero();
        stalled.reply.release();
        assertThat(pastItsPart.demand).isOne();
    }

    @Test
    void largeRepliesTakeTurnsAndSmallOnesPass() {
        Connection largest = new Connection("a".repeat(300_000));
        Connection second = new Connection("a".repeat(200_000));
        Connection third = new Connection("a".repeat(100_000));
        List<Connection> all = List.of(largest, second, third, new Connection("a"));

        assertThat(all).map(each -> each.demand).containsExactly(1L, 0L, 0L, 1L);
        largest.reply.release();
        assertThat(all).map(each -> each.demand).containsExactly(1L, 1L, 0L, 1L);
        second.reply.release();
        assertThat(third.demand).isOne();
    }
}
