package dev.bowline.core.internal.expression;

import dev.bowline.core.internal.Reasons;
import dev.cel.common.CelAbstractSyntaxTree;
import dev.cel.common.CelErrorCode;
import dev.cel.common.CelOptions;
import dev.cel.common.ast.CelExpr;
import dev.cel.common.ast.CelReference;
import dev.cel.common.types.CelType;
import dev.cel.common.types.SimpleType;
import dev.cel.extensions.CelExtensions;
import dev.cel.runtime.CelEvaluationException;
import dev.cel.runtime.CelRuntime;
import dev.cel.runtime.CelRuntimeFactory;
import dev.cel.runtime.CelVariableResolver;
import java.math.RoundingMode;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** One call of a function of CEL's, on text or time, or a conversion. The worst that it can cost is paid before it runs. */
final class LibraryCall {
    // This interpreter takes lists and maps as they are, where the other would copy them.
    @SuppressWarnings("deprecation")
    private static final CelRuntime RUNTIME = CelRuntimeFactory.legacyCelRuntimeBuilder()
            .setOptions(CelOptions.current().build())
            .addLibraries(CelExtensions.strings())
            .build();

    private final String function;
    private final CelRuntime.Program program;

    /** The call at this node, as a program of its own whose variables are the operands: 0, 1 and so on. */
    LibraryCall(CelAbstractSyntaxTree tree, CelExpr node) {
        CelExpr.CelCall call = node.call();
        Map<Long, CelReference> references = new HashMap<>(Map.of(node.id(), tree.getReferenceOrThrow(node.id())));
        Map<Long, CelType> types = new HashMap<>(Map.of(node.id(), SimpleType.DYN));
        List<CelExpr> operands = new ArrayList<>();
        for (CelExpr operand : TermBuilder.operands(call)) {
            String name = String.valueOf(operands.size());
            operands.add(CelExpr.ofIdent(operand.id(), name));
            references.put(operand.id(), CelReference.newBuilder().setName(name).build());
            types.put(operand.id(), SimpleType.DYN);
        }
        function = call.function();
        CelExpr alone = CelExpr.newBuilder()
                .setId(node.id())
                .setCall(CelExpr.CelCall.newBuilder()
                        .setFunction(function)
                        .addArgs(operands)
                        .build())
                .build();
        try {
            program = RUNTIME.createProgram(
                    CelAbstractSyntaxTree.newCheckedAst(alone, tree.getSource(), references, types));
        } catch (CelEvaluationException e) {
            throw new ExpressionException(String.valueOf(e.getMessage()), e);
        }
    }

    Object apply(List<Object> operands, Budget budget) {
        Object subject = operands.get(0);
        if (subject instanceof Number && function.equals("string")) {
            return Formatting.text(subject, budget);
        } else if (subject instanceof Number && function.equals("int")) {
            return Operators.exact(Operators.decimal(subject, budget).setScale(0, RoundingMode.DOWN), budget);
        }
        budget.spend(10);
        operands.forEach(operand -> budget.spend(Values.length(operand) / 4));
        long before = budget.allocated();
        // Most of these functions first copy their text as code points.
        budget.allocate(4 * Values.length(subject));
        prepare(operands, budget);
        Object result = run(operands, budget);
        budget.releaseTo(before);
        if (result instanceof List<?> pieces) {
            budget.spend(pieces.size());
            pieces.forEach(piece -> budget.allocateText(Values.length(piece)));
        } else {
            budget.allocateText(Values.length(result));
        }
        return result;
    }

    /** Pays for what is not linear in the operands, and puts each in the form that the function takes. */
    private void prepare(List<Object> operands, Budget budget) {
        Object subject = operands.get(0);
        switch (function) {
            case "indexOf", "lastIndexOf" -> budget.search(Operators.text(subject), Operators.text(operands.get(1)));
            case "split" -> budget.allocate(56 * (1 + occurrences(operands, 2, budget)));
            case "replace" ->
                build(
                        Values.length(subject) + occurrences(operands, 3, budget) * Values.length(operands.get(2)),
                        budget);
            case "join" -> {
                long separator =
                        operands.size() > 1 ? Operators.text(operands.get(1)).length() : 0;
                List<String> pieces = new ArrayList<>();
                for (Object item : Operators.items(subject)) {
                    String piece = Formatting.text(item, budget);
                    build(piece.length() + separator, budget);
                    pieces.add(piece);
                }
                operands.set(0, pieces);
            }
            case "format" -> {
                List<Object> arguments = new ArrayList<>();
                operands.set(
                        0,
                        Formatting.prepare(
                                Operators.text(subject), Operators.items(operands.get(1)), arguments, budget));
                operands.set(1, arguments);
                arguments.forEach(argument -> build(2 * Values.length(argument), budget));
            }
            case "double" -> budget.spend(Values.length(subject) * Values.length(subject) / 256);
            default -> {}
        }
        // CEL would walk a list before it found that the function takes none.
        if (!function.equals("join")
                && !function.equals("format")
                && operands.stream().anyMatch(Values::isContainer)) {
            throw doesNotTake(operands);
        }
        operands.replaceAll(operand -> Values.toLibrary(operand, budget));
    }

    /** How often the second operand is in the first, up to the limit that may stand at this position. */
    private static long occurrences(List<Object> operands, int limitAt, Budget budget) {
        String text = Operators.text(operands.get(0));
        String part = Operators.text(operands.get(1));
        budget.search(text, part);
        long count = part.isEmpty() ? text.length() + 1L : 0;
        for (int at = text.indexOf(part); at >= 0 && !part.isEmpty(); at = text.indexOf(part, at + part.length())) {
            count++;
        }
        return operands.size() > limitAt && operands.get(limitAt) instanceof Long limit && limit >= 0
                ? Math.min(count, limit)
                : count;
    }

    /** A builder takes up to three times the heap of its text. */
    private static void build(long characters, Budget budget) {
        budget.allocate(6 * characters);
        budget.spend(1 + characters / 16);
    }

    private Object run(List<Object> operands, Budget budget) {
        CelVariableResolver resolver = name -> Optional.of(operands.get(Integer.parseInt(name)));
        try {
            return Values.fromLibrary(program.eval(resolver));
        } catch (CelEvaluationException e) {
            budget.spend(2000);
            throw e.getErrorCode() == CelErrorCode.OVERLOAD_NOT_FOUND
                    ? doesNotTake(operands)
                    : new EvaluationFailure(Reasons.of(String.valueOf(e.getMessage())
                            .replaceFirst("^evaluation error[^ ]*( at \\S+)? ", "")
                            .replaceFirst("^For input string:", function + " cannot read")));
        }
    }

    private EvaluationFailure doesNotTake(List<Object> operands) {
        return new EvaluationFailure(function + " does not take "
                + String.join(" with ", operands.stream().map(Values::describe).toList()));
    }
}
