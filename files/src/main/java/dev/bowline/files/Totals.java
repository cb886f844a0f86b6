package dev.bowline.files;

import java.util.function.IntFunction;
import java.util.regex.Pattern;

/** Refuses the row of totals that a spreadsheet often has below its data, since it would count everything twice. */
final class Totals {
    private static final Pattern LABEL = Pattern.compile("(?i)((grand )?totals?|sum|summe|gesamt|(gesamt)?ergebnis):?");

    private Totals() {}

    /** The last row is one if it has such a label, and a number that is the sum of those above it. */
    static void refuse(DataRows table, TableRow last, IntFunction<Numerals> numerals) {
        String label = last.filled().get(0);
        if (!LABEL.matcher(label).matches()) {
            return;
        }
        double[] sums = new double[table.width()];
        int[] counts = new int[table.width()];
        table.forEach(row -> {
            for (int column = 0; column < sums.length; column++) {
                double number = numberIn(row.cell(column), numerals.apply(column));
                if (row.line() < last.line() && number != 0) {
                    sums[column] += number;
                    counts[column]++;
                } else if (counts[column] > 1
                        && number != 0
                        && Math.abs(sums[column] - number) <= 1e-9 * Math.abs(number)) {
                    throw new IllegalArgumentException("the row " + BadInput.quote(label)
                            + " adds up the rows above it, so it is not data; remove it");
                }
            }
        });
    }

    private static double numberIn(String cell, Numerals numerals) {
        try {
            String number = numerals.read(cell.strip());
            return number == null ? 0 : Double.parseDouble(number);
        } catch (IllegalArgumentException ambiguous) {
            return 0;
        }
    }
}
