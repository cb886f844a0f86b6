/**
 * A machine as actors, and the API for embedding one. Start at {@link dev.bowline.actors.Bowline}.
 *
 * <pre>
 *            submissions        a group, and its first offset
 * machine ───────────────► log ──────────────────────────────► processor
 *  ▲  │  ◄─── durable ───── │  ◄──────── a whole commit ─────── one pure step
 *  │  │                     └─► journal: it persists one commit while the next is wound
 *  │  ├─► receipts, answers to questions, subscribers
 *  │  └─► membrane ──► controller actors ──► functions, models, graphs
 *  └───────────── answers ◄───────┘
 * </pre>
 *
 * <p>The processor's state runs ahead of the journal, so it and the log live and die together under an engine actor, which
 * rebuilds that state from the journal. The inbox and the membrane outlive that.
 */
@NullMarked
package dev.bowline.actors;

import org.jspecify.annotations.NullMarked;
