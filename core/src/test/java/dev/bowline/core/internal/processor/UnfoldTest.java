package dev.bowline.core.internal.processor;

import static dev.bowline.core.internal.Bench.json;
import static dev.bowline.core.internal.Bench.knot;
import static dev.bowline.core.internal.Bench.operator;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.tuple;

import dev.bowline.core.Emission;
import dev.bowline.core.Tuple;
import dev.bowline.core.internal.Bench;
import dev.bowline.core.internal.log.OpenRequest;
import dev.bowline.core.reading.Entry;
import dev.bowline.core.reading.Reading;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class UnfoldTest {
    private static final String TWO = "{'parts':[{'text':'p','tries':1},{'text':'{index} $1','tries':2}]}";

    private final Bench bench = new Bench(knot("topic", "topic"), operator("plan", "'on':'topic','on_as':'t'", """
            'unfold':{'for_each':'parts',
              'knot':{'id':'cell{index}','strategy':'semantic_evaluator','config':{
                'wind':{'integrate':'through_world','budget':'{item.tries}',
                  'collect':[{'as':'seed','match_type':'seed','field':'text','where':[{'field':'n','equals':'{index}'}]}]},
                'condition':{'questions':['{item.text}'],'threshold_grade':1}}},
              'head':{'writes':'seed','data':{'n':'{index}','text':'{item.text} of {scope.t.it}','whole':'{item}'}},
              'close':{'id':'merge','demands_from_items':{'as':'q{index}','knot':'cell{index}'},
                'service':{'instruction':'merge','emit':{'writes':'report'}}}}"""));

    private List<String> sown(String key) {
        return bench.answer(bench.state.readModel().overview(key)).definitions().stream()
                .filter(defined -> defined.payload().has("emittedBy") && !defined.ended())
                .map(defined -> defined.id().id())
                .toList();
    }

    @Test
    void itSowsKnotsThenTheClosingBindThenHeads() {
        bench.fact("x", "topic", "{'v':1}");
        int start = bench.log.size();
        assertThat(bench.serve("x", "plan#1", TWO))
                .containsExactly("inference.request cell1#1", "inference.request cell2#1");
        assertThat(bench.log.subList(start, start + 3))
                .extracting(
                        tuple -> tuple.payload().text("id"),
                        Tuple::key,
                        tuple -> tuple.payload().text("emittedBy"))
                .containsExactly(
                        tuple("cell1", "x", "plan#1"), tuple("cell2", "x", "plan#1"), tuple("merge", "x", "plan#1"));
        assertThat(bench.last("seed"))
                .isEqualTo(json("{'n':2,'whole':{'text':'{index} $1','tries':2},'emittedBy':'plan#1'}")
                        .with("text", "{index} $1 of {\"v\":1}"));
        assertThat(bench.openRequests()).allMatch(OpenRequest::isInference);
        assertThat(bench.entries.subList(start, start + 5))
                .as("all that was sown comes from the request")
                .extracting(Entry::cause)
                .containsOnly(start - 1L);
        bench.assertReplaysAlike();
    }

    @Test
    void keysKeepTheirOwnDefinitionsUntilTheirClosingBindActs() {
        bench.fact("x", "topic");
        bench.fact("y", "topic");
        bench.serve("x", "plan#1", TWO);
        bench.serve("y", "plan#2", "{'parts':[{'text':'only','tries':1}]}");
        assertThat(bench.fact("z", "seed", "{'n':1}")).isEmpty();
        assertThat(bench.infer("x", "cell1#1", "x1", 1)).containsExactly("ready cell1");
        assertThat(bench.infer("y", "cell1#1", "y1", 1)).containsExactly("ready cell1", "service.request merge#1");
        assertThat(sown("y")).isEmpty();
        assertThat(sown("x")).containsExactly("cell1", "cell2", "merge");
        assertThat(bench.infer("x", "cell2#1", "x2", 1)).contains("service.request merge#2");
        assertThat(bench.last("service.request").path("scope"))
                .isEqualTo(json("{'q1':{'state':'x1','grade':1},'q2':{'state':'x2','grade':1}}"));
        bench.assertReplaysAlike();
    }

    @Test
    void machineWideKnotsComeFirstAndALoadLeavesWhatWasSown() {
        List<Emission> programme = bench.log.stream().map(Tuple::emission).toList();
        bench.fact("x", "topic");
        bench.serve("x", "plan#1", TWO);
        assertThat(bench.load(false, programme.toArray(Emission[]::new))).isEmpty();
        bench.infer("x", "cell2#1", "", 0);
        bench.submit(knot("wide", "seed"));
        assertThat(bench.fact("x", "seed", "{'n':2}")).containsExactly("ready wide", "inference.request cell2#2");
    }

    @Test
    void aSecondUnfoldOnTheKeySupersedesTheFirst() {
        bench.fact("x", "topic");
        bench.serve("x", "plan#1", TWO);
        bench.fact("x", "topic");
        assertThat(bench.serve("x", "plan#2", "{'parts':[{'text':'only','tries':1}]}"))
                .containsExactly("inference.request cell1#2");
        assertThat(sown("x")).containsExactly("cell1", "merge");
        assertThat(bench.infer("x", "cell1#1", "stale", 1)).isEmpty();
        assertThat(bench.infer("x", "cell1#2", "fresh", 1)).contains("service.request merge#1");
        assertThat(bench.reading().notes())
                .extracting(Reading.Note::text)
                .contains("cell2, sown by plan#1, is superseded by plan#2");
        bench.assertReplaysAlike();
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '"', textBlock = """
            x | {'parts':[]}                            | not a list with at least one item
            x | {'parts':'one'}                         | not a list with at least one item
            x | {'parts':[{'tries':1}]}                 | {item.text} resolves to nothing for item 1
            x | {'parts':[{'text':'p','tries':'many'}]} | budget
              | {'parts':[{'text':'p','tries':1}]}      | an unfold needs a key
            """)
    void whatCannotBeUnfoldedSaysWhy(String key, String result, String reason) {
        bench.fact(key, "topic");
        assertThatThrownBy(() -> bench.serve(key, "plan#1", result))
                .isInstanceOf(IllegalArgumentException.class)
                .hasMessageContaining(reason);
    }
}
