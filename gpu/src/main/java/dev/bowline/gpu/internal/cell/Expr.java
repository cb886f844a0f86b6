package dev.bowline.gpu.internal.cell;

import dev.bowline.gpu.DType;
import java.util.function.BinaryOperator;

/** A number at each cell, in a program that is being built. The operands of a method must have one dtype. */
public record Expr(ProgramBuilder program, int value) {
    public DType dtype() {
        return program.dtypeOf(value);
    }

    public Expr as(DType other) {
        return other == dtype() ? this : program.apply(Operator.CAST, other, this);
    }

    /** A number of this dtype. */
    public Expr number(double number) {
        return program.number(number, dtype());
    }

    public Expr plus(Expr other) {
        return with(Operator.ADD, other);
    }

    public Expr minus(Expr other) {
        return with(Operator.SUBTRACT, other);
    }

    public Expr minus(double number) {
        return minus(number(number));
    }

    /** The number, less this. */
    public Expr takenFrom(double number) {
        return number(number).minus(this);
    }

    public Expr times(Expr other) {
        return with(Operator.MULTIPLY, other);
    }

    public Expr times(double factor) {
        return times(number(factor));
    }

    public Expr timesPlus(double factor, Expr term) {
        return program.apply(Operator.MULTIPLY_ADD, dtype(), this, number(factor), term);
    }

    public Expr over(Expr other) {
        return with(Operator.DIVIDE, other);
    }

    /**
     * On the CPU, rounds a number that is fading away, so that its square is never subnormal. Some processors take many
     * times as long over such numbers.
     */
    public Expr flushed() {
        return with(Operator.FLUSH, number(dtype() == DType.F32 ? 0x1p-36 : 0x1p-450));
    }

    public Expr abs() {
        return then(Operator.ABS);
    }

    public Expr sqrt() {
        return then(Operator.SQRT);
    }

    public Expr log() {
        return then(Operator.LOG);
    }

    public Expr exp() {
        return then(Operator.EXP);
    }

    public Expr pow(Expr exponent) {
        return with(Operator.POW, exponent);
    }

    public Expr min(Expr other) {
        return with(Operator.MIN, other);
    }

    public Expr max(Expr other) {
        return with(Operator.MAX, other);
    }

    /** For where neither is NaN, and the sign of a zero does not matter. */
    public Expr quickMin(Expr other) {
        return with(Operator.QUICK_MIN, other);
    }

    public Expr quickMax(Expr other) {
        return with(Operator.QUICK_MAX, other);
    }

    /**
     * 1 above zero, else 0, and NaN for NaN. Twice the factor lifts the least positive number past 1. Unlike a branch,
     * this becomes vector instructions on the CPU.
     */
    public Expr isPositive() {
        double factor = dtype() == DType.F32 ? 0x1p100 : 0x1p600;
        return times(factor).times(factor).max(number(0)).min(number(1));
    }

    public Expr isAtLeast(Expr other) {
        return other.minus(this).isPositive().takenFrom(1);
    }

    public Expr isNotZero() {
        return abs().isPositive();
    }

    /** {@code this != 0 ? then : otherwise}. What is not chosen may be NaN. */
    public Expr select(Expr then, Expr otherwise) {
        return program.apply(Operator.SELECT, dtype(), this, then, otherwise);
    }

    /**
     * Combines the neighbours to the left and right. Swapping them must change no bit of the result, because a pass
     * computes a mirror image past the grid's edge, and takes that for the nearest cell.
     */
    public Expr across(BinaryOperator<Expr> symmetric) {
        return symmetric.apply(then(Operator.LEFT), then(Operator.RIGHT));
    }

    /** The same for the neighbours above and below. */
    public Expr down(BinaryOperator<Expr> symmetric) {
        return symmetric.apply(then(Operator.ABOVE), then(Operator.BELOW));
    }

    private Expr then(Operator operator) {
        return program.apply(operator, dtype(), this);
    }

    private Expr with(Operator operator, Expr other) {
        return program.apply(operator, dtype(), this, other);
    }
}
