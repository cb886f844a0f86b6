package dev.bowline.core.internal.expression;

import dev.cel.common.CelOverloadDecl;
import dev.cel.common.types.CelType;
import dev.cel.common.types.ListType;
import dev.cel.common.types.SimpleType;
import java.util.Collections;
import java.util.List;
import java.util.stream.IntStream;

/**
 * A function that Bowline computes itself: CEL's own would round its numbers, and count no work.
 *
 * @param overloads what the type checker needs beyond CEL's declarations
 */
record Function(String name, List<CelOverloadDecl> overloads, Body body) {
    interface Body {
        /** Pays for its work, and for its result before that is built. */
        Object apply(Arguments arguments);
    }

    /** Called as {@code name(a, b)}, with any of these numbers of operands. */
    static Function global(String name, Body body, int... counts) {
        return new Function(name, overloads(name, false, counts), body);
    }

    /** Called as {@code a.name(b)}. The numbers count {@code a}. */
    static Function member(String name, Body body, int... counts) {
        return new Function(name, overloads(name, true, counts), body);
    }

    /** Called as {@code list.name()}, where CEL has a function of that name on text. */
    static Function alsoOnList(String name, Body body) {
        CelType list = ListType.create(SimpleType.DYN);
        return new Function(name, List.of(CelOverloadDecl.newMemberOverload(name + "/list", list, list)), body);
    }

    static Function asDeclared(String name, Body body) {
        return new Function(name, List.of(), body);
    }

    private static List<CelOverloadDecl> overloads(String name, boolean isMember, int[] counts) {
        return IntStream.of(counts)
                .mapToObj(count -> CelOverloadDecl.newBuilder()
                        .setOverloadId(name + "/" + count)
                        .setIsInstanceFunction(isMember)
                        .setResultType(SimpleType.DYN)
                        .addParameterTypes(Collections.<CelType>nCopies(count, SimpleType.DYN))
                        .build())
                .toList();
    }
}
