package dev.bowline.dist;

import static java.util.Objects.requireNonNull;
import static org.assertj.core.api.Assertions.assertThat;

import dev.bowline.actors.Bowline;
import dev.bowline.actors.MachineBuilder;
import dev.bowline.config.Programme;
import dev.bowline.core.Kind;
import dev.bowline.core.Tuple;
import dev.bowline.core.internal.Durations;
import dev.bowline.core.internal.FactTypes;
import dev.bowline.core.json.Json;
import dev.bowline.core.json.JsonObject;
import dev.bowline.membrane.Policy;
import dev.bowline.testkit.BowlineTestKit;
import dev.bowline.testkit.ControllerProbe;
import dev.bowline.testkit.ProbedRequest;
import dev.bowline.testkit.TestMachine;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * Plays a {@code story} block of the manual against its programme, on the manual clock. docs/programme.md has the verbs.
 *
 * <p>The {@code out} and {@code ask} lines after an action must be all that follows from it. Of the machine's own fact
 * types, only those count that mean trouble or that the story names.
 */
final class Story {
    private record Line(String verb, String key, String name, String rest) {
        static Line parse(String text) {
            List<String> words = new ArrayList<>(
                    List.of(text.replaceFirst(" {2,}# .*", "").strip().split(" +", 4)));
            words.addAll(List.of("", "", ""));
            return new Line(words.get(0), words.get(1), words.get(2), words.get(3));
        }
    }

    private record Written(String key, String type, Json data) {}

    private final BowlineTestKit kit;
    private final ControllerProbe world;
    private final TestMachine machine;
    private final Set<String> shown =
            new HashSet<>(Set.of(FactTypes.KNOT_FAILED, FactTypes.BIND_REJECTED, FactTypes.WAVE_HALTED));
    private final Map<String, ProbedRequest> asked = new HashMap<>();
    private final List<Written> expected = new ArrayList<>();
    private String yaml;
    private int checked;
    private boolean isStopped;

    Story(BowlineTestKit kit, String yaml) {
        this.yaml = yaml;
        this.kit = kit;
        this.world = kit.probe("world", request -> request.function().isPresent() || request.isForDefaultModel())
                .withPolicy(Policy.DEFAULT.withTimeout(Duration.ofDays(365)));
        this.machine = kit.start(builder());
    }

    static Programme compile(String yaml) {
        return Programme.parse(yaml.startsWith("pipeline:") ? yaml : yaml + "\npipeline: example");
    }

    private MachineBuilder builder() {
        return Bowline.machine("story").programme(compile(yaml)).controller(world);
    }

    void play(String story) {
        List<Line> lines =
                story.lines().filter(line -> !line.isBlank()).map(Line::parse).toList();
        lines.stream().filter(line -> line.verb().equals("out")).forEach(line -> shown.add(line.name()));
        String last = "the start";
        for (Line line : lines) {
            if (line.verb().equals("out")) {
                expected.add(new Written(line.key(), line.name(), Json.parse(line.rest())));
            } else if (line.verb().equals("ask")) {
                ask(line);
            } else {
                checkOutcomeOf(last);
                act(line);
                last = line.toString();
            }
        }
        checkOutcomeOf(last);
    }

    private void ask(Line line) {
        ProbedRequest sent = world.expectRequest(line.key());
        assertThat(sent.request().uid()).isEqualTo(line.name());
        assertThat((Json) sent.request().scope()).as(line.toString()).isEqualTo(Json.parse(line.rest()));
        asked.put(line.name(), sent);
    }

    private void act(Line line) {
        switch (line.verb()) {
            case "in" -> {
                JsonObject data = Json.parse(line.rest()).asObject();
                machine.emit(line.key(), line.name(), data);
                expected.add(new Written(line.key(), line.name(), data));
            }
            case "answer" -> requireNonNull(asked.get(line.name()), line.name()).answer(Json.parse(line.rest()));
            case "fail" -> requireNonNull(asked.get(line.name()), line.name()).fail(line.rest());
            case "wait" -> kit.advance(Durations.parse(line.key()));
            case "stop" -> {
                machine.stop();
                isStopped = true;
            }
            case "start" -> {
                machine.restart(builder());
                isStopped = false;
            }
            case "edit" -> {
                String[] texts = String.join(" ", line.key(), line.name(), line.rest())
                        .strip()
                        .split(" -> ", 2);
                assertThat(yaml).contains(texts[0]);
                yaml = yaml.replace(texts[0], texts[1]);
                machine.restart(builder());
            }
            case "retest" -> machine.restart(builder().retest(line.key()));
            case "forget" -> machine.forget(line.key());
            default -> throw new AssertionError("unknown verb in " + line);
        }
    }

    private void checkOutcomeOf(String action) {
        if (isStopped) {
            return;
        }
        world.expectNoRequest();
        List<Tuple> log = machine.log();
        assertThat(log.stream()
                        .skip(checked)
                        .filter(tuple -> tuple.kind() == Kind.FACT)
                        .map(tuple -> new Written(
                                String.valueOf(tuple.key()),
                                tuple.fact().type(),
                                tuple.fact().data()))
                        .filter(fact -> !FactTypes.isReserved(fact.type()) || shown.contains(fact.type())))
                .as("the facts after %s", action)
                .containsExactlyElementsOf(expected);
        checked = log.size();
        expected.clear();
    }
}
