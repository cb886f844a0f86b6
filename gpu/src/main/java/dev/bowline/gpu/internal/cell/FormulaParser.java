package dev.bowline.gpu.internal.cell;

import static java.util.Objects.requireNonNull;

import dev.bowline.gpu.DType;
import dev.bowline.gpu.GraphException;
import dev.bowline.gpu.internal.NameLookup;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Supplier;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Reads the text of a formula into an expression. Nothing of the text goes further than that. */
public final class FormulaParser {
    private static final int NESTING_MAX = 64;

    /** The rest are for the numbers that comparisons bring with them. */
    private static final int LITERALS_MAX = Program.NUMBERS_MAX - 6;

    /** What a kernel's one method has room for. */
    private static final int INSTRUCTIONS_MAX = 1500;

    private static final Pattern TOKEN = Pattern.compile(
            "\\s*((?<number>(\\d+\\.?\\d*|\\.\\d+)([eE][-+]?\\d+)?)|(?<name>[A-Za-z_]\\w*)|[<>=!]=|&&|\\|\\||\\*\\*|\\S|\\z)");
    private static final List<String> FUNCTIONS = List.of("sqrt", "log", "exp", "pow", "abs", "min", "max");
    private static final List<String> COMPARISONS = List.of("<", "<=", ">", ">=", "==", "!=");

    /** What to write in place of what other languages have. */
    private static final Map<String, String> HINTS = Map.of(
            "^",
            "pow(x, y)",
            "**",
            "pow(x, y)",
            "=",
            "==",
            "&",
            "&&",
            "and",
            "&&",
            "|",
            "||",
            "or",
            "||",
            "−",
            "-",
            "where",
            "c ? x : y",
            "if",
            "c ? x : y");

    private final String text;
    private final List<String> ports;
    private final Map<String, Expr> wired;
    private final Expr any;
    private final Matcher token;
    private final Set<Expr> literals = new HashSet<>();
    private int nesting;

    private FormulaParser(String text, List<String> ports, Map<String, Expr> wired) {
        this.text = text;
        this.ports = ports;
        this.wired = wired;
        this.any = wired.values().iterator().next();
        this.token = TOKEN.matcher(text);
        token.lookingAt();
    }

    /**
     * Reads a formula of some ports, of which at least one is wired.
     *
     * @throws GraphException with the column of the first mistake
     */
    public static Expr parse(String text, List<String> ports, Map<String, Expr> wired) {
        FormulaParser parser = new FormulaParser(text, ports, wired);
        Expr whole = parser.choice();
        if (!parser.peek().isEmpty()) {
            throw parser.expected("an operator or the end");
        }
        return whole;
    }

    private Expr choice() {
        return nested(() -> {
            Expr condition = either();
            if (!take("?")) {
                return condition;
            }
            Expr then = choice();
            require(":");
            return condition.select(then, choice());
        });
    }

    private Expr either() {
        Expr left = both();
        while (take("||")) {
            left = left.select(any.number(1), both().isNotZero());
        }
        return left;
    }

    private Expr both() {
        Expr left = comparison();
        while (take("&&")) {
            left = left.select(comparison().isNotZero(), any.number(0));
        }
        return left;
    }

    private Expr comparison() {
        Expr left = sum();
        String sign = peek();
        if (!COMPARISONS.contains(sign)) {
            return left;
        }
        advance();
        Expr right = sum();
        if (COMPARISONS.contains(peek())) {
            throw mistake(token.start(1), "comparisons cannot be chained; join them with &&");
        }
        // They are compared by their difference, which two infinities lack.
        if (mayBeInfinite(left) && mayBeInfinite(right)) {
            left = bounded(left);
            right = bounded(right);
        }
        return switch (sign) {
            case "<" -> right.minus(left).isPositive();
            case ">" -> left.minus(right).isPositive();
            case "<=" -> right.isAtLeast(left);
            case ">=" -> left.isAtLeast(right);
            case "!=" -> left.minus(right).isNotZero();
            default -> left.minus(right).isNotZero().takenFrom(1);
        };
    }

    private boolean mayBeInfinite(Expr value) {
        return !wired.containsValue(value) && !literals.contains(value);
    }

    private static Expr bounded(Expr value) {
        double greatest = value.dtype() == DType.F32 ? Float.MAX_VALUE : Double.MAX_VALUE;
        return value.min(value.number(greatest)).max(value.number(-greatest));
    }

    private Expr sum() {
        Expr left = product();
        while (peek().equals("+") || peek().equals("-")) {
            left = advance().equals("+") ? left.plus(product()) : left.minus(product());
        }
        return left;
    }

    private Expr product() {
        Expr left = signed();
        while (peek().equals("*") || peek().equals("/")) {
            left = advance().equals("*") ? left.times(signed()) : left.over(signed());
        }
        return left;
    }

    private Expr signed() {
        if (take("-")) {
            return nested(this::signed).takenFrom(0);
        } else if (take("!")) {
            return nested(this::signed).isNotZero().takenFrom(1);
        }
        return take("+") ? nested(this::signed) : operand();
    }

    private Expr operand() {
        int at = token.start(1);
        if (any.program().size() > INSTRUCTIONS_MAX) {
            throw mistake(at, "the formula is too long; share it among several nodes");
        } else if (token.group("number") != null) {
            return number(at, advance());
        } else if (token.group("name") != null) {
            return named(at, advance());
        } else if (!take("(")) {
            throw expected("a number, a name or '('");
        }
        Expr inner = choice();
        require(")");
        return inner;
    }

    private Expr number(int at, String digits) {
        double number = Double.parseDouble(digits);
        double stored = any.dtype().stored(number);
        if (any.dtype().alters(number) || Double.isInfinite(stored) || (stored == 0 && number != 0)) {
            throw mistake(
                    at,
                    "the dtype " + any.dtype() + " cannot hold " + digits
                            + (any.dtype() == DType.F32 ? "; give an input the dtype f64" : ""));
        }
        Expr constant = any.number(number);
        literals.add(constant);
        if (literals.size() > LITERALS_MAX) {
            throw mistake(at, "a formula has at most " + LITERALS_MAX + " different numbers");
        }
        return constant;
    }

    private Expr named(int at, String name) {
        if (wired.containsKey(name)) {
            return requireNonNull(wired.get(name));
        } else if (ports.contains(name)) {
            throw mistake(at, "the input '" + name + "' is not wired");
        } else if (HINTS.containsKey(name)) {
            throw mistake(at, "there is no '" + name + "'; write " + HINTS.get(name));
        } else if (!FUNCTIONS.contains(name)) {
            throw mistake(
                    at,
                    NameLookup.unknown(
                            "name",
                            name,
                            Stream.concat(ports.stream(), FUNCTIONS.stream()).toList()));
        }
        require("(");
        List<Expr> arguments = new ArrayList<>();
        do {
            arguments.add(choice());
        } while (take(","));
        require(")");
        boolean several = name.equals("min") || name.equals("max");
        int least = several || name.equals("pow") ? 2 : 1;
        if (arguments.size() < least || (arguments.size() > least && !several)) {
            throw mistake(
                    at,
                    name + " takes " + (several ? "2 or more arguments" : least == 2 ? "2 arguments" : "1 argument")
                            + ", but has " + arguments.size());
        }
        Expr first = arguments.get(0);
        return switch (name) {
            case "sqrt" -> first.sqrt();
            case "log" -> first.log();
            case "exp" -> first.exp();
            case "abs" -> first.abs();
            case "pow" -> first.pow(arguments.get(1));
            default ->
                arguments.stream()
                        .reduce(name.equals("min") ? Expr::min : Expr::max)
                        .orElseThrow();
        };
    }

    private Expr nested(Supplier<Expr> inner) {
        if (nesting++ > NESTING_MAX) {
            throw mistake(token.start(1), "a formula may be nested only " + NESTING_MAX + " deep");
        }
        Expr result = inner.get();
        nesting--;
        return result;
    }

    /** The next token, which is empty at the end. */
    private String peek() {
        return token.group(1);
    }

    private String advance() {
        String taken = peek();
        token.region(token.end(), text.length()).lookingAt();
        return taken;
    }

    private boolean take(String sign) {
        return peek().equals(sign) && !advance().isEmpty();
    }

    private void require(String sign) {
        if (!take(sign)) {
            throw expected("'" + sign + "'");
        }
    }

    private GraphException expected(String what) {
        String found = peek().isEmpty() ? "the end" : "'" + peek() + "'";
        return mistake(
                token.start(1),
                "expected " + what + ", but found " + found
                        + (HINTS.containsKey(peek())
                                ? "; write " + HINTS.get(peek())
                                : ports.contains(peek()) && !what.equals("'('") ? "; a product needs its *" : ""));
    }

    private static GraphException mistake(int at, String cause) {
        return new GraphException("expression, column " + (at + 1) + ": " + cause);
    }
}
