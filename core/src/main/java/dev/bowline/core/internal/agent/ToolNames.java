package dev.bowline.core.internal.agent;

import java.util.regex.Pattern;

/** The names that the providers of models allow a tool. */
public final class ToolNames {

    public static final int LENGTH_MAX = 64;

    private static final Pattern UNFIT = Pattern.compile("[^A-Za-z0-9_-]");

    private ToolNames() {}

    public static boolean isAllowed(String name) {
        return fit(name).equals(name);
    }

    /** The nearest name that is allowed. */
    public static String fit(String name) {
        String start = name.substring(0, Math.min(name.length(), LENGTH_MAX));
        return start.isEmpty() ? "_" : UNFIT.matcher(start).replaceAll("_");
    }
}
