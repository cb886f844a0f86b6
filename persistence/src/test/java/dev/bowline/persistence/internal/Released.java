package dev.bowline.persistence.internal;

import com.fasterxml.jackson.core.JsonGenerator;
import dev.bowline.core.Kind;
import dev.bowline.core.Tuple;
import dev.bowline.core.internal.JsonTokens;
import dev.bowline.core.internal.log.Commit;
import dev.bowline.core.internal.log.CommitStamp;
import dev.bowline.core.json.Json;
import dev.bowline.core.json.JsonArray;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import java.util.zip.CRC32C;

/** Journals of version 1: two that the first release wrote, and a way to write larger ones. */
final class Released {
    private static final Path FOLDER = Path.of("src/test/resources/released");
    private static final List<Kind> KINDS =
            List.of(Kind.FACT, Kind.KNOT_READY, Kind.KNOT_DEFINED, Kind.DESCRIPTOR_DEFINED);

    private Released() {}

    /** Copies one into a data folder, as the machine "m". */
    static MachineFolder copy(String name, Path data) {
        MachineFolder folder = MachineFolder.of(data, "m");
        try (Stream<Path> files = Files.list(FOLDER.resolve(name))) {
            Files.createDirectories(folder.path());
            for (Path file : files.toList()) {
                Files.copy(file, folder.path().resolve(file.getFileName()));
            }
            return folder;
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** What the first release printed as its log. */
    static List<Tuple> log(String name) {
        try (Stream<String> lines = Files.lines(FOLDER.resolve(name).resolve("log.jsonl"))) {
            return lines.map(Json::parse).map(Tuple::fromJson).toList();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** The commit in version 1, with the time of its first wave. */
    static byte[] encode(Commit commit) {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        bytes.write(1);
        try (JsonGenerator out = Envelope.SMILE.createGenerator(bytes)) {
            JsonTokens.write(header(commit), out);
            for (Tuple tuple : commit.tuples()) {
                out.writeNumber(tuple.kind() == Kind.FACT ? 0 : KINDS.indexOf(tuple.kind()) + 1);
                out.writeString(tuple.key());
                if (tuple.kind() == Kind.FACT) {
                    out.writeString(tuple.fact().type());
                }
                JsonTokens.write(tuple.kind() == Kind.FACT ? tuple.fact().data() : tuple.payload(), out);
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        CRC32C crc = new CRC32C();
        crc.update(bytes.toByteArray());
        bytes.writeBytes(
                ByteBuffer.allocate(Integer.BYTES).putInt((int) crc.getValue()).array());
        return bytes.toByteArray();
    }

    private static Json header(Commit commit) {
        CommitStamp stamp = commit.stamp();
        long millis =
                commit.waves().isEmpty() ? 0 : commit.waves().get(0).time().toEpochMilli();
        return JsonArray.of(
                JsonArray.of(stamp.sequence(), millis, stamp.epoch(), stamp.imported()),
                commit.firstOffset(),
                JsonArray.copyOf(commit.waves().stream()
                        .map(wave -> wave.id() == null
                                ? JsonArray.of(wave.submitted(), wave.entries().size())
                                : JsonArray.of(wave.submitted(), wave.entries().size(), wave.id(), wave.fingerprint()))
                        .toList()),
                JsonArray.copyOf(commit.bookmarks().stream()
                        .map(mark -> JsonArray.of(mark.source(), mark.sequence(), mark.place()))
                        .toList()));
    }
}
