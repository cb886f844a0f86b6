package dev.bowline.persistence.internal;

import static java.util.Objects.requireNonNull;

import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

/** The ids of a machine's logs: its own, or {@code id~0} and so on if it has several. */
public final class LogIds {
    public static final String PARTITION_MARK = "~";

    private static final Pattern PARTITION = Pattern.compile("([^~]+)~(0|[1-9][0-9]{0,3})");

    /** What the id of a partition's log says. */
    public record Parsed(String machineId, int index) {}

    private LogIds() {}

    public static List<String> of(String machineId, int partitions) {
        return partitions == 1
                ? List.of(machineId)
                : IntStream.range(0, partitions)
                        .mapToObj(index -> ofPartition(machineId, index))
                        .toList();
    }

    static String ofPartition(String machineId, int index) {
        return machineId + PARTITION_MARK + index;
    }

    /** Where a machine's own id cannot have the form of a partition's. */
    public static String machineOf(String logId) {
        return parse(logId).map(Parsed::machineId).orElse(logId);
    }

    /** Nothing if the id does not have the form of a partition's. */
    public static Optional<Parsed> parse(String logId) {
        Matcher parts = PARTITION.matcher(logId);
        return parts.matches()
                ? Optional.of(new Parsed(requireNonNull(parts.group(1)), Integer.parseInt(parts.group(2))))
                : Optional.empty();
    }
}
