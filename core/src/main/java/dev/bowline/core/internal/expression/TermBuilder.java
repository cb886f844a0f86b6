package dev.bowline.core.internal.expression;

import static java.util.Objects.requireNonNull;

import dev.bowline.core.internal.Regex;
import dev.bowline.core.json.JsonNull;
import dev.bowline.core.json.JsonNumber;
import dev.cel.common.CelAbstractSyntaxTree;
import dev.cel.common.ast.CelConstant;
import dev.cel.common.ast.CelExpr;
import dev.cel.common.ast.CelExpr.CelCall;
import dev.cel.common.ast.CelExpr.CelComprehension;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Turns a checked syntax tree into {@link Term}s that pay for their work. CEL's own interpreter counts nothing but the turns
 * of loops, so it is given only single calls of its library, through {@link LibraryCall}.
 */
final class TermBuilder {
    private static final Pattern DECIMAL = Pattern.compile("\\d*\\.?\\d+([eE][+-]?\\d+)?");

    private final CelAbstractSyntaxTree tree;
    private final String source;

    /** The names that enclosing loops bind, each at its place among a frame's locals. */
    private final List<String> bound = new ArrayList<>();

    private int localsNeeded;

    TermBuilder(CelAbstractSyntaxTree tree, String source) {
        this.tree = tree;
        this.source = source;
    }

    int localsNeeded() {
        return localsNeeded;
    }

    Term plan(CelExpr node) {
        return switch (node.getKind()) {
            case CONSTANT -> {
                Object value = constant(node);
                yield frame -> value;
            }
            case IDENT -> variable(node.ident().name());
            case SELECT ->
                select(
                        plan(node.select().operand()),
                        node.select().field(),
                        node.select().testOnly());
            case CALL -> call(node);
            case LIST ->
                list(planAll(node.list().elements()), Set.copyOf(node.list().optionalIndices()));
            case MAP ->
                map(node.map().entries().stream()
                        .map(entry -> new Entry(plan(entry.key()), plan(entry.value()), entry.optionalEntry()))
                        .toList());
            case COMPREHENSION -> loop(node.comprehension());
            default ->
                frame -> {
                    throw new EvaluationFailure("protocol buffer messages are not supported");
                };
        };
    }

    private List<Term> planAll(List<CelExpr> nodes) {
        return nodes.stream().map(this::plan).toList();
    }

    private Object constant(CelExpr node) {
        CelConstant constant = node.constant();
        return switch (constant.getKind()) {
            case BOOLEAN_VALUE -> constant.booleanValue();
            case INT64_VALUE -> constant.int64Value();
            case UINT64_VALUE -> Values.fromLibrary(constant.uint64Value());
            case DOUBLE_VALUE -> Values.of(JsonNumber.of(decimal(node.id(), constant.doubleValue())));
            case STRING_VALUE -> constant.stringValue();
            case BYTES_VALUE -> constant.bytesValue();
            default -> JsonNull.NULL;
        };
    }

    /** The parser has rounded the literal to a double, so its digits are read again from the source. */
    private BigDecimal decimal(long id, double rounded) {
        int position = requireNonNull(tree.getSource().getPositionsMap().get(id));
        Matcher literal = DECIMAL.matcher(source);
        if (!literal.find(source.offsetByCodePoints(0, position))) {
            throw new IllegalStateException("no number at character " + position + " of " + source);
        }
        BigDecimal written = new BigDecimal(literal.group());
        BigDecimal exact = Math.copySign(1, rounded) < 0 ? written.negate() : written;
        return Double.isFinite(rounded) && exact.compareTo(BigDecimal.valueOf(rounded)) == 0
                ? BigDecimal.valueOf(rounded)
                : exact;
    }

    private Term variable(String name) {
        if (name.startsWith(Rewrite.VALUE)) {
            String free = name.substring(Rewrite.VALUE.length());
            return frame -> Values.of(frame.variables().value(free));
        } else if (name.startsWith(Rewrite.EMPTY)) {
            String free = name.substring(Rewrite.EMPTY.length());
            return frame -> frame.variables().isEmpty(free);
        } else if (name.startsWith(Rewrite.TYPE)) {
            Object type = requireNonNull(Types.named(name.substring(Rewrite.TYPE.length())));
            return frame -> type;
        }
        int place = bound.lastIndexOf(name);
        return new Local(place);
    }

    /** A name that a loop has bound, perhaps to a failure. */
    private record Local(int place) implements Term {
        @Override
        public Object compute(Frame frame) {
            return Term.orThrow(frame.locals()[place]);
        }

        @Override
        public Object attempt(Frame frame) {
            frame.budget().spend(1);
            return frame.locals()[place];
        }
    }

    private static Term select(Term operand, String field, boolean asksIfPresent) {
        return frame -> {
            Object value = operand.evaluate(frame);
            if (value instanceof Optional) {
                Optional<Object> found = Optionals.lookUp(value, field, frame.budget());
                return asksIfPresent ? (Object) found.isPresent() : found;
            }
            if (!(value instanceof Map<?, ?> map)) {
                throw EvaluationFailure.expected("an object with the field " + field, value);
            }
            return asksIfPresent
                    ? Operators.isIn(field, map, frame.budget())
                    : Operators.index(map, field, frame.budget());
        };
    }

    /** An item that is written {@code ?item} is left out if it has no value. */
    private static Term list(List<Term> items, Set<Integer> optional) {
        return frame -> {
            frame.budget().allocate(48 + Values.ITEM_BYTES * items.size());
            List<Object> list = new ArrayList<>(items.size());
            for (int i = 0; i < items.size(); i++) {
                Object item = items.get(i).evaluate(frame);
                if (!optional.isEmpty() && optional.contains(i)) {
                    Optionals.cast(item).ifPresent(list::add);
                } else {
                    list.add(item);
                }
            }
            return list;
        };
    }

    private static List<Object> evaluateAll(List<Term> terms, Term.Frame frame) {
        List<Object> values = new ArrayList<>(terms.size());
        for (Term term : terms) {
            values.add(term.evaluate(frame));
        }
        return values;
    }

    private record Entry(Term key, Term value, boolean isOptional) {}

    private static Term map(List<Entry> entries) {
        return frame -> {
            frame.budget().allocate(80 + 48L * entries.size());
            Map<Object, Object> map = new LinkedHashMap<>(2 * entries.size());
            for (Entry entry : entries) {
                Object key = Values.key(entry.key().evaluate(frame), frame.budget());
                Object written = entry.value().evaluate(frame);
                Object value = entry.isOptional() ? Optionals.cast(written).orElse(null) : written;
                if (value != null && map.put(key, value) != null) {
                    throw new EvaluationFailure("duplicate map key [" + key + "]");
                }
            }
            return map;
        };
    }

    static List<CelExpr> operands(CelCall call) {
        return Stream.concat(call.target().stream(), call.args().stream()).toList();
    }

    private Term call(CelExpr node) {
        CelCall call = node.call();
        List<CelExpr> operands = operands(call);
        if (call.function().equals("_+_") && operands.get(1).getKind() == CelExpr.ExprKind.Kind.LIST) {
            return append(
                    plan(operands.get(0)),
                    plan(operands.get(1).list().elements().get(0)));
        }
        return call(node, planAll(operands));
    }

    /** The call at this node, on these operands. */
    Term call(CelExpr node, List<Term> terms) {
        String function = node.call().function().replace(Operators.PREFIX, "");
        Function own = Functions.BY_NAME.get(function);
        if (own != null) {
            return frame -> own.body().apply(new Arguments(terms, frame));
        }
        Term first = terms.get(0);
        Term last = terms.get(terms.size() - 1);
        Operators.Unary unary = Operators.UNARY.get(function);
        Operators.Binary binary = Operators.BINARY.get(function);
        if (unary != null) {
            return frame -> unary.apply(first.evaluate(frame), frame.budget());
        } else if (binary != null) {
            return frame -> binary.apply(first.evaluate(frame), last.evaluate(frame), frame.budget());
        }
        return switch (function) {
            case "dyn" -> first;
            case "_&&_" -> logical(first, last, false);
            case "_||_" -> logical(first, last, true);
            case "_?_:_" -> frame -> ((Boolean) Term.orThrow(first.test(frame)) ? terms.get(1) : last).evaluate(frame);
            case "@not_strictly_false" -> frame -> !Boolean.FALSE.equals(first.attempt(frame));
            case "matches" -> matches(first, last, operands(node.call()).get(1));
            default -> {
                LibraryCall library = new LibraryCall(tree, node);
                yield frame -> library.apply(evaluateAll(terms, frame), frame.budget());
            }
        };
    }

    /** The step of {@code map} and {@code filter}. Nothing else can see the list until the loop ends. */
    @SuppressWarnings("unchecked")
    private static Term append(Term gathered, Term item) {
        return frame -> {
            List<Object> list = (List<Object>) gathered.compute(frame);
            frame.budget().allocate(Values.ITEM_BYTES);
            list.add(item.evaluate(frame));
            return list;
        };
    }

    /** Either side decides alone if it has the deciding value, even if the other fails. */
    private static Term logical(Term left, Term right, Boolean deciding) {
        return frame -> {
            Object first = left.test(frame);
            if (deciding.equals(first)) {
                return deciding;
            }
            Object second = right.test(frame);
            return deciding.equals(second) ? deciding : Term.orThrow(first instanceof Boolean ? second : first);
        };
    }

    private static Term matches(Term subject, Term pattern, CelExpr written) {
        Regex fixed = compileIfFixed(written);
        return frame -> {
            String text = Operators.text(subject.evaluate(frame));
            Regex regex = fixed != null ? fixed : frame.budget().compile(Operators.text(pattern.evaluate(frame)));
            frame.budget().spend(text.length() / 2 + regex.cost(text) / 16);
            return regex.isFoundIn(text);
        };
    }

    /** Null for a pattern that is no literal, or that is wrong, which each evaluation then reports. */
    private static @Nullable Regex compileIfFixed(CelExpr pattern) {
        try {
            return pattern.constantOrDefault().getKind() == CelConstant.Kind.STRING_VALUE
                    ? Regex.of(pattern.constant().stringValue())
                    : null;
        } catch (IllegalArgumentException e) {
            return null;
        }
    }

    /** Every macro is one of these. {@code cel.bind} is a loop over nothing, whose accumulator is the bound name. */
    private Term loop(CelComprehension loop) {
        Term range = plan(loop.iterRange());
        Term start = plan(loop.accuInit());
        int gathered = bound.size();
        bound.addAll(List.of(loop.accuVar(), loop.iterVar()));
        localsNeeded = Math.max(localsNeeded, bound.size());
        Term goesOn = plan(loop.loopCondition());
        Term step = plan(loop.loopStep());
        Term result = plan(loop.result());
        bound.subList(gathered, bound.size()).clear();
        return frame -> {
            Object over = range.evaluate(frame);
            Iterable<?> items = over instanceof Map<?, ?> map ? map.keySet() : Operators.items(over);
            Object[] locals = frame.locals();
            locals[gathered] = start.attempt(frame);
            for (Object item : items) {
                locals[gathered + 1] = item;
                if (!(Boolean) goesOn.compute(frame)) {
                    break;
                }
                locals[gathered] = step.attempt(frame);
            }
            try {
                return result.evaluate(frame);
            } finally {
                Arrays.fill(locals, gathered, gathered + 2, JsonNull.NULL);
            }
        };
    }
}
