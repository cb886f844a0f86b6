/**
 * Language models as controllers. {@link dev.bowline.model.ModelController} takes any LangChain4j chat model, or
 * an OpenAI-style endpoint from settings.
 *
 * <pre>
 * Request ──► Prompt ──► LangChainModel or EndpointModel ──► Reply ──► Answer
 *                            └─pieces─► LiveText ──► followers
 * </pre>
 */
@NullMarked
package dev.bowline.model;

import org.jspecify.annotations.NullMarked;
