package dev.bowline.core.internal.expression;

import dev.bowline.core.json.JsonObject;
import dev.cel.common.CelAbstractSyntaxTree;
import dev.cel.common.ast.CelExpr;
import dev.cel.common.ast.CelExpr.ExprKind.Kind;
import dev.cel.common.navigation.CelNavigableAst;
import dev.cel.common.navigation.CelNavigableExpr;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;

/** Finds a literal that its function cannot read, by making the call with a harmless specimen for every other operand. */
final class Literals {
    private final TermBuilder builder;

    private Literals(TermBuilder builder) {
        this.builder = builder;
    }

    /** Throws {@link ExpressionException} for the first. */
    static void check(CelAbstractSyntaxTree tree, String source) {
        Literals literals = new Literals(new TermBuilder(tree, source));
        CelNavigableAst.fromAst(tree)
                .getRoot()
                .allNodes()
                .map(CelNavigableExpr::expr)
                .filter(node -> node.getKind() == Kind.CALL)
                .forEach(node -> {
                    try {
                        literals.rehearse(node);
                    } catch (EvaluationFailure | Budget.Spent e) {
                        int place = tree.getSource().getPositionsMap().getOrDefault(node.id(), 0);
                        throw new ExpressionException(e.getMessage() + ", in the call at character " + (place + 1), e);
                    }
                });
    }

    private void rehearse(CelExpr node) {
        List<CelExpr> operands = TermBuilder.operands(node.call());
        String function = node.call().function().replace(Operators.PREFIX, "");
        List<?> specimens = specimens(function, operands);
        if (specimens.isEmpty() || operands.stream().noneMatch(Literals::isLiteral)) {
            return;
        }
        List<Term> terms = new ArrayList<>();
        for (CelExpr operand : operands) {
            Object specimen = specimens.get(terms.size());
            terms.add(isLiteral(operand) ? builder.plan(operand) : frame -> specimen);
        }
        builder.call(node, terms).evaluate(new Term.Frame(Variables.of(JsonObject.EMPTY), new Object[0], new Budget()));
    }

    /** None for a function that reads no literal. */
    private static List<?> specimens(String function, List<CelExpr> operands) {
        return switch (function) {
            case "timestamp", "duration", "int", "uint", "double", "bool", "string", "matches" -> List.of("", "");
            case "addDays", "addMonths" -> List.of(Instant.EPOCH, 0L, "UTC");
            case "round" -> List.of(0L, 0L);
            case "format" -> {
                // Every clause can write a whole number, and a template has fewer clauses than characters.
                CelExpr values = operands.get(1);
                int count =
                        values.getKind() == Kind.LIST ? values.list().elements().size() : Expression.LENGTH_MAX;
                yield List.of("", Collections.nCopies(count, 0L));
            }
            default -> function.startsWith("get") ? List.of(Instant.EPOCH, "UTC") : List.of();
        };
    }

    /** {@link Rewrite} may have wrapped it in {@code dyn}. */
    private static boolean isLiteral(CelExpr node) {
        return node.getKind() == Kind.CONSTANT
                || (node.callOrDefault().function().equals("dyn")
                        && isLiteral(node.call().args().get(0)));
    }
}
