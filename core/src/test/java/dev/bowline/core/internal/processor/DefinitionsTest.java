package dev.bowline.core.internal.processor;

import static dev.bowline.core.internal.Bench.definition;
import static dev.bowline.core.internal.Bench.emit;
import static dev.bowline.core.internal.Bench.knot;
import static dev.bowline.core.internal.Bench.operator;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.bowline.core.Emission;
import dev.bowline.core.Kind;
import dev.bowline.core.internal.Bench;
import dev.bowline.core.json.JsonObject;
import dev.bowline.core.reading.Reading;
import org.junit.jupiter.api.Test;

class DefinitionsTest {
    private static final String PAIR = "'collect':[{'as':'a','match_type':'a'},{'as':'b','match_type':'b'}]";
    private static final String JOIN = "'on':'a','demands':[{'as':'other','knot':'b'}]";
    private static final Emission PAIRED = knot("pair", PAIR, "a != null && b != null");
    private static final Emission CLOSER =
            definition(Kind.KNOT_DEFINED, "{'id':'closes_on','strategy':'closes_on','config':{'types':['end']}}");

    @Test
    void aDefinitionHoldsFromItsOffsetUntilItsRemoval() {
        Bench bench = new Bench();
        Emission go = Emission.fact("x", "go", JsonObject.EMPTY);
        Emission removal = definition(Kind.KNOT_DEFINED, "{'id':'k','removed':true}");
        assertThat(bench.submit(go, knot("k", "go"), go, removal, go)).containsExactly("ready k");
        bench.assertReplaysAlike();
    }

    @Test
    void aRedefinedKnotKeepsItsPlaceAndLosesItsClews() {
        Bench bench = new Bench(PAIRED, knot("later", "b"));
        bench.fact("x", "a");
        bench.submit(PAIRED);
        assertThat(bench.fact("x", "b")).containsExactly("ready later");
        bench.fact("y", "a");
        assertThat(bench.fact("y", "b")).containsExactly("ready pair", "ready later");
    }

    @Test
    void aRedefinedBindKeepsItsCountAndMarksAndItsBarriersIfItWaitsForTheSame() {
        Bench bench = new Bench(knot("a", "a"), knot("b", "b"), operator("j", JOIN + ",'once':true"));
        bench.fact("spent", "a");
        bench.fact("spent", "b");
        bench.fact("kept", "a");
        bench.fact("lost", "a");
        bench.submit(operator("j", JOIN + ",'once':true", "'writes':'changed'"));
        assertThat(bench.fact("kept", "b")).contains("service.request j#2");

        bench.submit(operator("j", "'on':'a','demands':[{'as':'renamed','knot':'b'}],'once':true"));
        assertThat(bench.fact("lost", "b")).containsExactly("ready b");
        bench.fact("spent", "a");
        assertThat(bench.fact("spent", "b")).containsExactly("ready b");
        bench.assertReplaysAlike();
    }

    @Test
    void aLoadAppendsOnlyWhatDiffers() {
        Bench bench = new Bench(PAIRED, emit("e", "pair", "old"), emit("gone", "pair", "other"));
        bench.fact("x", "a");
        assertThat(bench.load(false, PAIRED, emit("e", "pair", "new")))
                .containsExactly(
                        emit("e", "pair", "new"), definition(Kind.DESCRIPTOR_DEFINED, "{'id':'gone','removed':true}"));
    }

    @Test
    void aLoadThatDropsStateIsRefusedSayingWhatUnlessAllowed() {
        Bench bench =
                new Bench(PAIRED, knot("a", "a"), operator("j", JOIN), operator("single", "'on':'a','once':true"));
        bench.fact("x", "a");
        Emission[] changed = {knot("pair", "a"), knot("a", "a")};
        assertThatThrownBy(() -> bench.load(false, changed))
                .hasMessage(
                        "the changed programme would drop state: knot pair holds facts in the removed slot a for 1 key (x); "
                                + "bind j has a half-filled barrier on 1 key (x); bind single remembers acting once on 1 key");
        assertThat(bench.load(true, changed))
                .extracting(emission -> emission.payload().text("id"))
                .containsExactly("pair", "j", "single");
        assertThat(bench.waiting()).containsExactly("x request single");
    }

    @Test
    void aClosingFactIsWoundAndThenEndsItsKeyAlone() {
        Bench bench = new Bench(
                CLOSER,
                knot("slow", PAIR + ",'timeout':'1m'", "a != null && b != null"),
                knot("a", "a"),
                knot("b", "b"),
                knot("last", "end"),
                operator("j", JOIN),
                operator("farewell", "'on':'last','demands':[{'as':'a','knot':'a'}]"));
        bench.fact("x", "a");
        bench.fact("y", "a");
        assertThat(bench.fact("x", "end"))
                .containsExactly("ready last", "timer.cancelled slow@7", "service.request farewell#1");
        assertThat(bench.fact("x", "b")).isEmpty();

        Reading reading = bench.reading();
        assertThat(reading.clews()).extracting(Reading.Clew::key).containsOnly("y");
        assertThat(reading.barriers()).extracting(Reading.Barrier::key).containsOnly("y");
        assertThat(reading.timers()).extracting(Reading.Deadline::key).containsOnly("y");
        assertThat(reading.notes())
                .extracting(Reading.Note::text)
                .containsExactly("b came after the key was closed, and was not wound");
        bench.assertReplaysAlike();
    }

    @Test
    void closingAKeyEndsTheRetryOfWhatHadFailedOnIt() {
        Bench bench = new Bench(CLOSER, knot("a", "a"), operator("j", "'on':'a'"));
        bench.fact("x", "a");
        bench.fact("x", "a");
        bench.fact("y", "a");
        bench.fail("x", "j#1");
        bench.fail("y", "j#3");
        bench.fact("x", "end");
        bench.fail("x", "j#2");
        bench.assertReplaysAlike();

        assertThatThrownBy(() -> bench.retry("x", "j#1")).hasMessageContaining("no open or failed request j#1");
        bench.retry("x", "j#2");
        bench.retry("y", "j#3");
        assertThat(bench.openRequests()).hasSize(2);
    }
}
