package dev.bowline.core.internal.expression;

import dev.cel.common.CelAbstractSyntaxTree;
import dev.cel.common.CelMutableAst;
import dev.cel.common.ast.CelConstant;
import dev.cel.common.ast.CelExpr.ExprKind.Kind;
import dev.cel.common.ast.CelMutableExpr;
import dev.cel.common.ast.CelMutableExpr.CelMutableCall;
import dev.cel.common.ast.CelMutableExpr.CelMutableComprehension;
import dev.cel.common.ast.CelMutableExpr.CelMutableIdent;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;

/**
 * Turns a parsed expression into one that CEL's type checker takes as Bowline means it. Operators become {@link Operators},
 * which take numbers of any kind. A null guard on a variable becomes a question about its emptiness, and variables get a
 * prefix so that {@code list} or {@code type} may name a slot. Such a name is a type only where it is compared with a
 * call of {@code type}, which no variable can equal.
 */
final class Rewrite {
    static final String VALUE = "@value:";
    static final String EMPTY = "@empty:";
    static final String TYPE = "@type:";

    /** What CEL's macros gather their result in. No programme can spell it. */
    static final String ACCUMULATOR = "@result";

    private static final Set<String> COMPARISONS = Set.of("_==_", "_!=_", "@in");

    private final Set<String> names = new LinkedHashSet<>();

    /** Ids for added nodes, above any that the parser gives an expression of the greatest length. */
    private long nextId = 1_000_000;

    CelAbstractSyntaxTree apply(CelAbstractSyntaxTree parsed) {
        CelMutableAst tree = CelMutableAst.fromCelAst(parsed);
        visit(tree.expr(), Set.of());
        return CelAbstractSyntaxTree.newParsedAst(tree.toParsedAst().getExpr(), parsed.getSource());
    }

    /** The free variables seen. */
    Set<String> names() {
        return names;
    }

    private void visit(CelMutableExpr node, Set<String> bound) {
        switch (node.getKind()) {
            case IDENT -> {
                if (isFree(node, bound) && !node.ident().name().startsWith(TYPE)) {
                    node.setIdent(variable(VALUE, node));
                }
            }
            case CONSTANT -> {
                if (node.constant().getKind() == CelConstant.Kind.DOUBLE_VALUE) {
                    // The literal keeps its id, by which its digits are found in the source.
                    node.setCall(CelMutableCall.create("dyn", CelMutableExpr.ofConstant(node.id(), node.constant())));
                    node.setId(nextId++);
                }
            }
            case SELECT -> visit(node.select().operand(), bound);
            case CALL -> visitCall(node, bound);
            case LIST -> node.list().elements().forEach(element -> visit(element, bound));
            case MAP ->
                node.map().entries().forEach(entry -> {
                    visit(entry.key(), bound);
                    visit(entry.value(), bound);
                });
            case COMPREHENSION -> visitLoop(node.comprehension(), bound);
            default -> {}
        }
    }

    private void visitLoop(CelMutableComprehension loop, Set<String> bound) {
        visit(loop.iterRange(), bound);
        visit(loop.accuInit(), bound);
        Set<String> inner = new HashSet<>(bound);
        inner.addAll(List.of(loop.iterVar(), loop.accuVar()));
        List.of(loop.loopCondition(), loop.loopStep(), loop.result()).forEach(part -> visit(part, inner));
    }

    private void visitCall(CelMutableExpr node, Set<String> bound) {
        joinNamespace(node);
        CelMutableCall call = node.call();
        if (rewriteNullGuard(node, bound)) {
            return;
        }
        if (COMPARISONS.contains(call.function())) {
            for (int side = 0; side < 2; side++) {
                if (givesType(call.args().get(side))) {
                    nameTypes(call.args().get(1 - side), bound);
                }
            }
        }
        call.target().ifPresent(target -> visit(target, bound));
        call.args().forEach(argument -> visit(argument, bound));
        if (call.target().isPresent() || accumulates(call)) {
            return;
        }
        switch (call.function()) {
            case "_?_:_" -> List.of(1, 2).forEach(branch -> loosen(call, branch));
            case "_[_]", "int", "uint", "double", "string" ->
                IntStream.range(0, call.args().size()).forEach(argument -> loosen(call, argument));
            default -> {
                if (Operators.replaces(call.function())) {
                    call.setFunction(Operators.PREFIX + call.function());
                }
            }
        }
    }

    /** Makes one name of {@code math.abs}. With one argument, {@code sets.contains} is about a variable's text. */
    private static void joinNamespace(CelMutableExpr node) {
        CelMutableCall call = node.call();
        String namespace = call.target().map(Rewrite::dotted).orElse("");
        String name = namespace + "." + call.function();
        if ((Functions.BY_NAME.containsKey(name) || name.equals("strings.quote"))
                && !(name.equals("sets.contains") && call.args().size() == 1)) {
            node.setCall(CelMutableCall.create(name, call.args()));
        }
    }

    private static boolean givesType(CelMutableExpr node) {
        return node.getKind() == Kind.CALL && node.call().function().equals("type");
    }

    private static void nameTypes(CelMutableExpr node, Set<String> bound) {
        String name = dotted(node);
        if (node.getKind() == Kind.LIST) {
            node.list().elements().forEach(element -> nameTypes(element, bound));
        } else if (Types.named(name) != null && !bound.contains(name)) {
            node.setIdent(CelMutableIdent.create(TYPE + name));
        }
    }

    /** As it is written, if it is names with dots between. */
    private static String dotted(CelMutableExpr node) {
        return switch (node.getKind()) {
            case IDENT -> node.ident().name();
            case SELECT -> dotted(node.select().operand()) + "." + node.select().field();
            default -> "?";
        };
    }

    /** Whether it is the step of a macro such as {@code map}, which appends in place. */
    private static boolean accumulates(CelMutableCall call) {
        return call.args().stream()
                .anyMatch(argument -> argument.getKind() == Kind.IDENT
                        && argument.ident().name().equals(ACCUMULATOR));
    }

    private boolean rewriteNullGuard(CelMutableExpr node, Set<String> bound) {
        CelMutableCall call = node.call();
        boolean equals = call.function().equals("_==_");
        if (!equals && !call.function().equals("_!=_")) {
            return false;
        }
        for (int side = 0; side < 2; side++) {
            CelMutableExpr subject = call.args().get(side);
            if (isFree(subject, bound) && isNull(call.args().get(1 - side))) {
                subject.setIdent(variable(EMPTY, subject));
                node.setCall(CelMutableCall.create(equals ? "dyn" : "!_", subject));
                return true;
            }
        }
        return false;
    }

    /** Lets the argument have any type. */
    private void loosen(CelMutableCall call, int index) {
        call.setArg(
                index,
                CelMutableExpr.ofCall(
                        nextId++, CelMutableCall.create("dyn", call.args().get(index))));
    }

    private CelMutableIdent variable(String prefix, CelMutableExpr identifier) {
        names.add(identifier.ident().name());
        return CelMutableIdent.create(prefix + identifier.ident().name());
    }

    private static boolean isFree(CelMutableExpr node, Set<String> bound) {
        return node.getKind() == Kind.IDENT && !bound.contains(node.ident().name());
    }

    private static boolean isNull(CelMutableExpr node) {
        return node.getKind() == Kind.CONSTANT && node.constant().getKind() == CelConstant.Kind.NULL_VALUE;
    }
}
