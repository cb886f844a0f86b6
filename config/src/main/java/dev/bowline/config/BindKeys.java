package dev.bowline.config;

import static dev.bowline.config.Spelling.quote;

import java.util.List;

/** Checks which keys a bind may have, which depends on whether it has {@code when} and a {@code service}. */
final class BindKeys {
    private BindKeys() {}

    /** Whether its whole job is its knot's {@code expires_as}. */
    static boolean onlyExpires(Node bind) {
        return bind.means("when") && !bind.means("writes") && !bind.means("service");
    }

    /** Reports the keys that no bind has. It comes first, so that a misspelt key is taken as meant. */
    static void checkSpelling(Node bind) {
        bind.allow(
                "id",
                "was",
                "action",
                "when",
                "condition",
                "wind",
                "on",
                "on_as",
                "demands",
                "gates",
                "once",
                "service",
                "writes",
                "key",
                "data",
                "carry",
                "serial",
                "cancel_on",
                "fails_as",
                "on_branch");
        bind.get("on_branch").only("main");
    }

    /** Whether its action, if it has one, is known and agrees with it. If not, what it is meant to be is unknown. */
    static boolean checkAction(Node bind) {
        Node action = bind.get("action");
        String name = action.name();
        if (name == null) {
            return !action.isPresent();
        } else if (name.equals("unfold") || Node.isReserved(name)) {
            String instead = name.equals("unfold") ? "; an operator unfolds with service.emit.unfold" : "";
            action.error(quote(name) + " is reserved and not supported" + instead);
        } else if (name.equals("emit") && bind.has("service")) {
            action.error("a bind with a \"service\" is an operator; \"action\" may be left out");
        } else if (name.equals("operator") && !bind.means("service")) {
            action.error("an operator needs a \"service\"; \"action\" may be left out");
        } else if (name.equals("emit") && onlyExpires(bind)) {
            action.error("a bind that emits needs \"writes\"; \"action\" may be left out");
        } else {
            return action.oneOf("action", List.of("emit", "operator")) != null;
        }
        return false;
    }

    /** Reports the keys that this form of bind has no use for. */
    static void checkPlaces(Node bind) {
        if (bind.means("when")) {
            bind.refuse("cannot go with \"when\"; to wait for another knot too, use \"demands\"", "on");
            bind.refuse("cannot go with \"when\", whose slots are in the scope under their own names", "on_as");
        } else {
            bind.refuse("needs \"when\"; a knot that \"on\" names has its own", "condition", "wind");
            if (!bind.means("service")) {
                bind.refuse("needs a \"service\"; without one, the knot's fields are the scope", "on_as");
            } else {
                bind.refuse("goes under service.emit, unless the bind has \"when\"", "writes", "key", "carry");
                if (!bind.means("on")) {
                    bind.refuse("needs \"on\"", "on_as");
                }
            }
        }
        if (bind.means("service")) {
            bind.refuse("cannot go with a \"service\", whose result is the data; \"carry\" adds to it", "data");
            return;
        }
        bind.refuse("is about requests, so it needs a \"service\"", "serial", "cancel_on", "fails_as");
        if (!bind.means("when")) {
            bind.refuse("needs \"when\" or a \"service\"; put the values in \"data\"", "carry");
        }
        if (onlyExpires(bind)) {
            if (bind.get("wind").means("expires_as")) {
                bind.refuse("has no effect without \"writes\"", "key", "data", "carry", "demands", "gates", "once");
            } else if (!bind.hasMisspelt("wind")) {
                bind.error("the bind does nothing; give it \"writes\", a \"service\" or wind.expires_as");
            }
        }
    }
}
