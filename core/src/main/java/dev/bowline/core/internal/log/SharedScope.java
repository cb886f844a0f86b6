package dev.bowline.core.internal.log;

import dev.bowline.core.internal.definition.Items;
import dev.bowline.core.json.JsonObject;

/**
 * The scope that the requests for the {@linkplain Items items} of one list share.
 *
 * @param offset that of their header
 * @param origin that of all which follows from their one fact, whichever is answered last; see {@link Origins}
 */
public record SharedScope(long offset, JsonObject scope, long origin) {}
