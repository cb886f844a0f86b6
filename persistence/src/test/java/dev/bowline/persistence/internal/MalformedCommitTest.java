package dev.bowline.persistence.internal;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.core.JsonGenerator;
import dev.bowline.core.DamagedJournalException;
import dev.bowline.core.Strategies;
import dev.bowline.core.internal.JsonTokens;
import dev.bowline.core.json.Json;
import dev.bowline.core.json.JsonArray;
import dev.bowline.core.json.JsonObject;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.stream.Stream;
import java.util.zip.CRC32C;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Commits whose checksum is sound, and whose content no machine would write. */
class MalformedCommitTest {
    private static final int NEW_KEY = 1 << 3;
    private static final int CAUSE = 1 << 7;
    private static final int WAVE = 1 << 9;
    private static final int SUBMISSION = 1 << 11;
    private static final int HEARD_BY_MANY = 1 << 12;
    private static final JsonObject DATA = JsonObject.EMPTY;

    @Test
    void theSoundCommitThatTheOthersDepartFromIsRead() throws IOException {
        assertThat(CommitCodec.decode(block(1, WAVE, "noted", DATA)).tuples()).hasSize(1);
        assertThat(CommitCodec.decode(versionOne(1, 1, 0, "k", "noted", DATA)).tuples())
                .hasSize(1);
    }

    @Test
    void noCountIsBelievedBeyondTheBytesThatFollow() throws IOException {
        assertRefused(block(Integer.MAX_VALUE, WAVE, "noted", DATA), "cannot have 2147483647 tuples");
        assertRefused(block(1, WAVE | HEARD_BY_MANY, Long.MAX_VALUE, "knot"), "expected text");
        assertRefused(block(1, WAVE, "noted", DATA, WAVE, "noted", DATA), "more than its 1 tuples");
    }

    @Test
    void whatReplayTakesForGrantedIsChecked() throws IOException {
        assertRefused(block(1, WAVE, "noted", 7), "a fact needs");
        assertRefused(block(1, WAVE | NEW_KEY, 7, "noted", DATA), "expected text or null");
        assertRefused(block(1, WAVE | SUBMISSION, 12, "id", 0, "noted", DATA), "and 12 submitted");
        assertRefused(versionOne(1, 1, 0, "k", 7, DATA), "a fact needs");
        assertRefused(versionOne(12, 1, 0, "k", "noted", DATA), "and 12 submitted");
        assertRefused(versionOne(0, 0), "a wave has 0 tuples");
    }

    @Test
    void aTupleIsNotItsOwnCause(@TempDir Path data) throws IOException {
        try (Recorder machine = new Recorder(MachineFolder.of(data, "m"))) {
            machine.store.append(1, block(1, WAVE | CAUSE, 0, "noted", DATA));

            assertThat(new StoredHistory(machine.journal, Strategies.standard(), 1).causes(0, 100))
                    .hasSize(1);
        }
    }

    @Test
    void marksNestOnlySoDeep() throws IOException {
        List<Object> tokens = new ArrayList<>(List.of(WAVE, "noted"));
        tokens.addAll(Collections.nCopies(20_000, mark(2, 1)));

        assertRefused(block(1, tokens.toArray()), "more than 500 deep");
    }

    /** Each list holds the one before it twice. */
    @Test
    void repeatsCannotStandForAValueThatNothingCouldWalk() throws IOException {
        List<Object> tokens = new ArrayList<>(List.of(WAVE, "noted", mark(1, 1), "all", mark(2, 64), mark(3, 0), "x"));
        for (int list = 1; list < 64; list++) {
            tokens.addAll(List.of(mark(2, 2), mark(0, list - 1), mark(0, list - 1)));
        }

        assertRefused(block(1, tokens.toArray()), "more than 2 GiB");
    }

    private static void assertRefused(byte[] commit, String cause) {
        assertThatThrownBy(() -> CommitCodec.decode(commit))
                .isInstanceOf(DamagedJournalException.class)
                .hasMessageContaining(cause);
    }

    private static byte[] mark(int form, int number) {
        return ByteBuffer.allocate(5).put((byte) form).putInt(number).array();
    }

    private static byte[] block(int tuples, Object... tokens) throws IOException {
        byte[] header = smile(Json.parse("[[1, \"epoch\", false], 1, 0, 0, []]"));
        byte[] waves = smile(tokens);
        return Envelope.seal(out -> {
            out.writeInt(header.length);
            out.write(header);
            for (int number : List.of(0, tuples, 0, waves.length)) {
                out.writeInt(number);
            }
            out.write(waves);
        });
    }

    private static byte[] versionOne(int submitted, int tuples, Object... tokens) throws IOException {
        Json header = JsonArray.of(List.of(1, 0, "epoch", false), 0, List.of(List.of(submitted, tuples)), List.of());
        byte[] body = smile(Stream.concat(Stream.of(header), Stream.of(tokens)).toArray());
        ByteBuffer sealed = ByteBuffer.allocate(body.length + 5).put((byte) 1).put(body);
        CRC32C crc = new CRC32C();
        crc.update(sealed.array(), 0, sealed.position());
        return sealed.putInt((int) crc.getValue()).array();
    }

    private static byte[] smile(Object... tokens) throws IOException {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        try (JsonGenerator out = Envelope.SMILE.createGenerator(bytes)) {
            for (Object token : tokens) {
                if (token instanceof byte[] mark) {
                    out.writeBinary(mark);
                } else {
                    JsonTokens.write(Json.of(token), out);
                }
            }
        }
        return bytes.toByteArray();
    }
}
