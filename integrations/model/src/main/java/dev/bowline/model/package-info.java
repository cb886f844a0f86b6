/**
 * Language models as controllers. {@link dev.bowline.model.ModelController} takes any LangChain4j {@code ChatModel}, or
 * an OpenAI-style endpoint from settings.
 *
 * <pre>
 * Request ──► Prompt ──► ChatModel ──► Reply ──► Answer
 *                            └─throws─► Failures ──┘
 * </pre>
 */
@NullMarked
package dev.bowline.model;

import org.jspecify.annotations.NullMarked;
