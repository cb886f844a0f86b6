package dev.bowline.core.internal.expression;

import dev.bowline.core.json.Json;
import dev.bowline.core.json.JsonException;
import dev.bowline.core.json.JsonNumber;
import dev.cel.common.CelAbstractSyntaxTree;
import dev.cel.common.CelIssue;
import dev.cel.common.CelOptions;
import dev.cel.common.CelValidationException;
import dev.cel.common.CelVarDecl;
import dev.cel.common.types.SimpleType;
import dev.cel.compiler.CelCompiler;
import dev.cel.compiler.CelCompilerBuilder;
import dev.cel.compiler.CelCompilerFactory;
import dev.cel.extensions.CelExtensions;
import dev.cel.parser.CelMacro;
import dev.cel.parser.CelStandardMacro;
import java.util.Collection;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;

/** One expression that CEL has parsed and type-checked, after {@link Rewrite}, and that {@link TermBuilder} has made runnable. */
final class CelProgram {
    static final List<CelMacro> MACROS = Stream.of(
                    Stream.of(CelStandardMacro.values())
                            .map(CelStandardMacro::getDefinition)
                            .toList(),
                    CelExtensions.bindings().macros(),
                    CelExtensions.math().macros(),
                    CelExtensions.lists().macros(),
                    CelExtensions.optional().macros())
            .flatMap(Collection::stream)
            .toList();

    private static final CelCompiler COMPILER = CelCompilerFactory.standardCelCompilerBuilder()
            .setOptions(CelOptions.current()
                    .maxParseRecursionDepth(64)
                    .enableOptionalSyntax(true)
                    .build())
            .addMacros(MACROS)
            .addLibraries(CelExtensions.strings())
            .addFunctionDeclarations(Operators.declarations())
            .addFunctionDeclarations(Functions.declarations())
            .addVarDeclarations(Types.NAMED.stream()
                    .map(type -> CelVarDecl.newVarDeclaration(Rewrite.TYPE + type.name(), SimpleType.DYN))
                    .toList())
            .build();

    private final String source;
    private final Set<String> names;
    private final Term root;
    private final int locals;

    private CelProgram(String source, Set<String> names, CelAbstractSyntaxTree checked) {
        TermBuilder terms = new TermBuilder(checked, source);
        this.source = source;
        this.names = names;
        this.root = terms.plan(checked.getExpr());
        this.locals = terms.localsNeeded();
    }

    static CelProgram compile(String source, boolean checksLiterals) {
        try {
            Rewrite rewrite = new Rewrite();
            CelAbstractSyntaxTree rewritten =
                    rewrite.apply(COMPILER.parse(source).getAst());
            CelCompilerBuilder checker = COMPILER.toCompilerBuilder();
            for (String name : rewrite.names()) {
                checker.addVar(Rewrite.VALUE + name, SimpleType.DYN).addVar(Rewrite.EMPTY + name, SimpleType.BOOL);
            }
            CelAbstractSyntaxTree checked = checker.build().check(rewritten).getAst();
            if (checksLiterals) {
                Literals.check(checked, source);
            }
            return new CelProgram(source, rewrite.names(), checked);
        } catch (CelValidationException e) {
            CelIssue first = e.getErrors().get(0);
            int column = first.getSourceLocation().getColumn();
            String message = first.getMessage()
                    .replace(Operators.PREFIX, "")
                    .replaceAll("(?s) \\(in container.*| expecting \\{.*| \\(candidates.*", "");
            throw new ExpressionException(column < 0 ? message : message + " at character " + (column + 1), e);
        } catch (JsonException | NumberFormatException e) {
            throw new ExpressionException("a number has more than " + JsonNumber.DIGITS_MAX + " digits", e);
        }
    }

    Set<String> names() {
        return names;
    }

    Json evaluate(Variables variables) {
        Term.Frame frame = new Term.Frame(variables, new Object[locals], new Budget());
        try {
            return Values.toJson(root.evaluate(frame), frame.budget());
        } catch (EvaluationFailure | Budget.Spent | JsonException e) {
            throw new ExpressionException("`" + source + "` failed: " + e.getMessage(), e);
        } finally {
            Effort.ofThisThread().add(frame.budget());
        }
    }
}
