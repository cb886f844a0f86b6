package dev.bowline.examples.cluster;

import java.math.BigDecimal;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;

/**
 * An order, and what should become of it.
 *
 * @param refused whether the person who must approve it says no
 */
record Order(String key, String customer, BigDecimal amount, boolean refused, boolean paidTwice) {
    private static final int CUSTOMERS = 300;
    private static final BigDecimal APPROVAL_ABOVE = BigDecimal.valueOf(500);

    /** The same orders every time. About one in six needs approval, a third of those are refused, and a tenth are paid twice. */
    static List<Order> many(int count) {
        Random random = new Random(1);
        return IntStream.range(0, count)
                .mapToObj(n -> {
                    BigDecimal amount = BigDecimal.valueOf(1 + random.nextInt(60_000), 2);
                    return new Order(
                            "order-" + n,
                            "c" + random.nextInt(CUSTOMERS),
                            amount,
                            amount.compareTo(APPROVAL_ABOVE) > 0 && random.nextInt(3) == 0,
                            random.nextInt(10) == 0);
                })
                .toList();
    }

    boolean needsApproval() {
        return amount.compareTo(APPROVAL_ABOVE) > 0;
    }

    String customerKey() {
        return "customer/" + customer;
    }
}
