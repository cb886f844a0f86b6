package dev.bowline.actors;

import dev.bowline.config.Programme;
import dev.bowline.config.ProgrammeException;
import dev.bowline.core.Kind;
import dev.bowline.core.json.Json;
import java.util.List;
import java.util.SplittableRandom;

/** The editions that a {@link RandomProgramme} goes through. Each is an edit of the one in force, or the one before that. */
final class Editions {
    /** @param edits what makes it differ from the one in force */
    record Edition(String text, Programme programme, List<String> edits) {}

    private final SplittableRandom random;
    private final StringBuilder history = new StringBuilder();
    private Edition inForce;
    private Edition before;
    private int drafts;

    Editions(RandomProgramme source, SplittableRandom random) {
        this.random = random;
        String text = source.toString().replace("WORDING", "first");
        this.inForce = new Edition(text, Programme.parse(text), List.of());
    }

    Programme inForce() {
        return inForce.programme();
    }

    /** One that differs only in names and forms, if all before it did. */
    Edition respelt() {
        return next(false);
    }

    Edition changed() {
        return next(true);
    }

    private Edition next(boolean altersMeaning) {
        Edition next = before != null && random.nextInt(4) == 0
                ? new Edition(before.text(), before.programme(), List.of("going back"))
                : edit(altersMeaning);
        history.append("\ntried ").append(next.edits()).append(": ").append(next.text());
        return next;
    }

    private Edition edit(boolean altersMeaning) {
        while (true) {
            ProgrammeDraft draft = new ProgrammeDraft(inForce.text(), "n" + ++drafts, random);
            for (int left = random.nextInt(1, 4); left > 0; left--) {
                if (altersMeaning && random.nextInt(3) > 0) {
                    draft.alter();
                } else {
                    draft.respell();
                }
            }
            String text = Json.of(draft.root).toString();
            try {
                if (!draft.edits.isEmpty()) {
                    return new Edition(text, Programme.parse(text), draft.edits);
                }
            } catch (ProgrammeException e) {
                // An edit may take away what another part of the programme needs. A respelling may not.
                if (!altersMeaning) {
                    throw new AssertionError(text, e);
                }
            }
        }
    }

    void loaded(Edition edition) {
        before = inForce;
        inForce = edition;
        history.append("\nand loaded it");
    }

    /** The ids of some of its knots and binds, and of some in force. */
    List<String> someIds(Edition edition) {
        return List.of(inForce, edition).stream()
                .flatMap(each -> each.programme().definitions().stream())
                .map(definition -> definition.payload().text("id"))
                .distinct()
                .filter(id -> random.nextBoolean())
                .toList();
    }

    /** The ids of some of its knots. */
    List<String> someKnotIds(Edition edition) {
        return edition.programme().definitions().stream()
                .filter(definition -> definition.kind() == Kind.KNOT_DEFINED
                        && definition.payload().path("config").asObject().has("wind")
                        && random.nextInt(3) == 0)
                .map(definition -> definition.payload().text("id"))
                .toList();
    }

    @Override
    public String toString() {
        return history.toString();
    }
}
