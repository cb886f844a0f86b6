package dev.bowline.core.internal.knot;

import dev.bowline.core.Fact;
import dev.bowline.core.internal.Fields;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/** A built-in knot that makes requests. It hears what its rules collect, and what became of those requests. */
abstract class RequestingKnot<C> implements BuiltInKnot<C> {
    final String id;
    final List<Rule> rules;
    private final Set<String> news;

    /** {@code news} has the types of the facts that tell what became of a request. */
    RequestingKnot(String id, Fields wind, Set<String> news) {
        this.id = id;
        this.rules = Rule.parseAll(wind);
        this.news = news;
    }

    @Override
    public final Set<String> factTypes() {
        Set<String> types = new HashSet<>(Rule.factTypes(rules));
        types.addAll(news);
        return types;
    }

    @Override
    public final boolean matches(Fact fact) {
        return answersThisKnot(fact) || Rule.anyMayAccept(rules, fact);
    }

    @Override
    public final boolean gathers(String factType) {
        return !news.contains(factType);
    }

    final boolean answersThisKnot(Fact fact) {
        return news.contains(fact.type()) && id.equals(fact.data().text("knotId"));
    }
}
