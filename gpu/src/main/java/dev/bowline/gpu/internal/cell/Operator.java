package dev.bowline.gpu.internal.cell;

/** What an instruction does. */
public enum Operator {
    /** The cell of the input that the instruction's index names. */
    INPUT,
    /** The same input's cell so many columns away, or the nearest to that on the grid. Its operand is a number. */
    INPUT_ACROSS,
    INPUT_DOWN,
    /** The number that the instruction's index names. */
    NUMBER,
    COLUMN,
    ROW,
    LEFT,
    RIGHT,
    ABOVE,
    BELOW,
    CAST,
    ADD,
    SUBTRACT,
    MULTIPLY,
    DIVIDE,
    /** a·b + c, which a device rounds once and the CPU twice. */
    MULTIPLY_ADD,
    /** Its first operand. The CPU rounds it by adding the second and taking that away again. */
    FLUSH,
    ABS,
    SQRT,
    LOG,
    EXP,
    /** NaN if either operand is, as are the next two. */
    POW,
    MIN,
    MAX,
    /** Cheaper on a device, where it may pass over a NaN, and give either zero. */
    QUICK_MIN,
    QUICK_MAX,
    /** The second operand where the first is not 0, and else the third; NaN if the first is. */
    SELECT,
    /** 0 for a finite number, and else NaN. */
    FINITE;

    public boolean isNeighbour() {
        return this == LEFT || this == RIGHT || this == ABOVE || this == BELOW;
    }

    public boolean isShiftedInput() {
        return this == INPUT_ACROSS || this == INPUT_DOWN;
    }

    /** Whether it needs nothing but its operands at the same cell. */
    public boolean isArithmetic() {
        return compareTo(CAST) >= 0;
    }

    /** Whether its result cannot be finite unless this operand is. */
    boolean passesOnFault(int operand) {
        return switch (this) {
            case CAST, ADD, SUBTRACT, MULTIPLY, MULTIPLY_ADD, FLUSH, ABS, SQRT, LOG -> true;
            case DIVIDE -> operand == 0;
            default -> false;
        };
    }
}
