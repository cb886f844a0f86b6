package dev.bowline.dist;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.bowline.testkit.BowlineTestKit;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/** The programmes in the reference compile, and each {@link Story} in the manual is true of the YAML block before it. */
class ReferenceTest {
    private static final Pattern BLOCK = Pattern.compile("(?sm)^```(yaml|story)\\R(.*?)^```");
    private static final Pattern TOP_LEVEL =
            Pattern.compile("(pipeline|inputs|knots|descriptors|closes_on|remember_for):");

    @RegisterExtension
    final BowlineTestKit kit = new BowlineTestKit();

    static List<Arguments> programmes() {
        return blocks("yaml");
    }

    static List<Arguments> stories() {
        return blocks("story");
    }

    @ParameterizedTest(name = "{0}")
    @MethodSource("programmes")
    void compiles(String place, String yaml) {
        assertThat(Story.compile(yaml).warnings())
                .as("%s, which may leave out the handling of failures", place)
                .allMatch(warning -> warning.message().startsWith("nothing handles a failure"));
    }

    @ParameterizedTest(name = "{0}")
    @MethodSource("stories")
    void isTrue(String place, String yaml, String story) {
        assertThat(story).as(place).containsPattern("(?m)^(out|ask) ");
        new Story(kit, yaml).play(story);
    }

    @Test
    void aStoryMayLeaveNothingOut() {
        Story story = new Story(kit, "descriptors: [{ id: echo, when: { call: said }, writes: echoed }]");

        assertThatThrownBy(() -> story.play("in k said {}")).hasMessageContaining("echoed");
    }

    private static List<Arguments> blocks(String language) {
        List<Arguments> found = new ArrayList<>();
        for (Path file : Manual.pages()) {
            String name = file.getFileName().toString();
            String page = Manual.read(file);
            String yaml = "";
            for (MatchResult block : BLOCK.matcher(page).results().toList()) {
                boolean isStory = block.group(1).equals("story");
                yaml = isStory ? yaml : block.group(2);
                boolean counts = isStory
                        || (name.startsWith("programme")
                                && TOP_LEVEL.matcher(yaml).lookingAt());
                if (counts && block.group(1).equals(language)) {
                    long line = page.substring(0, block.start()).lines().count() + 1;
                    found.add(Arguments.of(name + ":" + line, yaml, block.group(2)));
                }
            }
        }
        return found;
    }
}
