/**
 * MCP servers as controllers. {@link dev.bowline.mcp.McpController} lists and calls their tools for agents.
 *
 * <pre>
 * Request ──► Connection ──► the SDK's client ──► Revision ──► StdioLink or HttpLink
 *                 └──► Listing, Results or Failures ──► Answer
 * </pre>
 */
@NullMarked
package dev.bowline.mcp;

import org.jspecify.annotations.NullMarked;
