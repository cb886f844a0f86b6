package dev.bowline.gpu.internal.ops;

import dev.bowline.gpu.GraphException;
import dev.bowline.gpu.internal.cell.Expr;
import dev.bowline.gpu.op.Call;
import java.util.List;

/** The Gray–Scott equations at some rates, and the rules that sound steps of them keep. */
record GrayScott(double du, double dv, double feed, double loss, double dt) {
    /** Why steps go wrong although the rates are stable at rest. */
    static final String TOO_FAST = "the reaction is too fast for this dt; lower dt, and raise steps to match";

    /** How far rounding may take a concentration past the end of its range. */
    private static final double ROUNDING = 1e-5;

    /** How far apart the two colours of a chequerboard must stand. */
    private static final double RIPPLE_MAX = 0.01;

    /**
     * Refuses rates at which a ripple on the resting state, u = 1 and v = 0, grows. The shortest ripple is a chequerboard,
     * whose Laplacian is −8 times itself, so a step multiplies it by 1 − dt·(8·spread + decay). That must not pass −1.
     */
    GrayScott {
        double u = 8 * du + feed;
        double v = 8 * dv + loss;
        double rate = Math.max(u, v);
        if (dt * rate > 2) {
            throw new GraphException("it is unstable: dt·(" + (u >= v ? "8·du + feed" : "8·dv + feed + kill") + ") is "
                    + (float) (dt * rate) + ", and must be at most 2; lower dt to below " + (float) (2 / rate)
                    + ", and raise steps to match");
        }
    }

    static GrayScott of(Call call) {
        double feed = call.number("feed");
        return new GrayScott(call.number("du"), call.number("dv"), feed, feed + call.number("kill"), call.number("dt"));
    }

    /** The next u and v. */
    List<Expr> step(Expr u, Expr v) {
        Expr reaction = u.times(v).times(v);
        Expr fall = laplacian(u).timesPlus(-du, u.minus(1).timesPlus(feed, reaction));
        Expr rise = laplacian(v).timesPlus(dv, v.timesPlus(-loss, reaction));
        return List.of(fall.timesPlus(-dt, u), rise.timesPlus(dt, v).flushed());
    }

    private static Expr laplacian(Expr grid) {
        return grid.timesPlus(-4, grid.across(Expr::plus).plus(grid.down(Expr::plus)));
    }

    /** Nothing is negative, and a step never lifts u above both 1 and the cells that it came from. */
    static void forbidLeavingRange(Expr earlierU, Expr u, Expr v) {
        Expr ceiling = earlierU.across(Expr::quickMax)
                .quickMax(earlierU.down(Expr::quickMax))
                .quickMax(earlierU)
                .quickMax(u.number(1));
        Expr above = ceiling.timesPlus(-1 - ROUNDING, u);
        Expr below = u.quickMin(v).takenFrom(-ROUNDING);
        u.program()
                .forbid(
                        above.quickMax(below),
                        (start, end, place) -> start.stream()
                                        .anyMatch(concentration -> concentration.doubleValue() < -ROUNDING)
                                ? "it starts from " + describe(start, place)
                                        + ", but a concentration cannot be negative"
                                : "it reaches " + describe(end, place) + ", which is out of range: " + TOO_FAST);
    }

    /**
     * The reaction adds v² to the decay of u, so rates that are stable at rest are not where v is large. A sound run may
     * pass through such a place, so a cell counts only if a ripple has grown there: in u, it and its diagonal neighbours
     * all stand above the other four, or below them.
     */
    void forbidChequerboard(Expr u, Expr v) {
        Expr low = u.across(Expr::quickMin);
        Expr high = u.across(Expr::quickMax);
        Expr above = u.quickMin(low.down(Expr::quickMin)).minus(high.quickMax(u.down(Expr::quickMax)));
        Expr below = low.quickMin(u.down(Expr::quickMin)).minus(u.quickMax(high.down(Expr::quickMax)));
        u.program()
                .forbid(
                        above.quickMax(below).minus(RIPPLE_MAX).quickMin(v.minus(stableV())),
                        (start, end, place) -> "it is unstable where " + describe(end, place) + ": " + TOO_FAST);
    }

    /** The greatest v at which a ripple in u does not grow. */
    private double stableV() {
        return Math.min(BuiltIns.VALUE_MAX, Math.sqrt(Math.max(0, 2 / dt - 8 * du - feed)));
    }

    private static String describe(List<Number> reagents, String place) {
        return "u = " + reagents.get(0) + " and v = " + reagents.get(1) + " at " + place;
    }
}
