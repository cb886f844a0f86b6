package dev.bowline.core.internal.processor;

import static dev.bowline.core.internal.Bench.definition;
import static dev.bowline.core.internal.Bench.emit;
import static dev.bowline.core.internal.Bench.json;
import static dev.bowline.core.internal.Bench.knot;
import static dev.bowline.core.internal.Bench.operator;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.bowline.core.Emission;
import dev.bowline.core.Kind;
import dev.bowline.core.Tuple;
import dev.bowline.core.internal.Bench;
import dev.bowline.core.internal.log.Outcome;
import dev.bowline.core.internal.log.Submission;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class BindTest {
    private static final String JOIN = "'on':'a','demands':[{'as':'other','knot':'b'}]";

    private static Bench withBind(Emission bind) {
        return new Bench(knot("a", "a"), knot("b", "b"), bind);
    }

    @Test
    void knotsAndThenBindsGoInDefinitionOrderBreadthFirst() {
        Bench bench = new Bench(
                knot("z", "go"),
                knot("a", "go"),
                emit("1", "a", "from.a"),
                emit("3", "z", "first"),
                emit("2", "z", "second"));
        assertThat(bench.fact("x", "go", "{'v':1}")).containsExactly("ready z", "ready a", "first", "second", "from.a");
        assertThat(bench.last("from.a")).isEqualTo(json("{'triggeredBy':['a'],'understanding':{'it':{'v':1}}}"));
    }

    @Test
    void anEmitDescriptorPublishesOnTheKeyThatItComputes() {
        Bench bench = withBind(definition(
                Kind.DESCRIPTOR_DEFINED,
                "{'id':'e','subscribesTo':'a','actionConfig':{'writes':'moved','key':'it.to'}}"));
        bench.fact("x", "a", "{'to':'y'}");
        bench.fact("x", "a", "{'to':7}");
        assertThat(bench.all("moved")).extracting(Tuple::key).containsExactly("y", "7");
        assertThat(bench.fact("x", "a", "{'to':[]}")).containsExactly("ready a", "bind.rejected");
        bench.assertReplaysAlike();
    }

    @Test
    void aBarrierTakesTheLatestOfEachAndStartsEmptyOnceItActs() {
        Bench bench = withBind(operator("j", JOIN));
        bench.fact("x", "b", "{'v':1}");
        bench.fact("x", "b", "{'v':2}");
        assertThat(bench.fact("y", "a")).containsExactly("ready a");
        assertThat(bench.fact("x", "a")).containsExactly("ready a", "service.request j#1");
        assertThat(bench.last("service.request")).isEqualTo(json("""
                {'bindId':'j','uid':'j#1','instruction':'go','emit':{'writes':'j.done'},
                 'scope':{'activation':{'it':{}},'other':{'it':{'v':2}}}}"""));
        assertThat(bench.fact("x", "a")).containsExactly("ready a");
        assertThat(bench.fact("y", "b")).contains("service.request j#2");
        assertThat(bench.fact("x", "b")).contains("service.request j#3");
        bench.assertReplaysAlike();
    }

    @Test
    void oneReadinessFillsEveryNameThatDemandsItsKnot() {
        Bench bench = withBind(operator("j", "'on':'a','on_as':'first','demands':[{'as':'second','knot':'a'}]"));
        assertThat(bench.fact("x", "a")).containsExactly("ready a", "service.request j#1");
        assertThat(bench.last("service.request").path("scope").asObject().names())
                .containsExactly("first", "second");
    }

    @Test
    void onceCountsARequestOnItsKeyButNotARejection() {
        Bench bench = withBind(operator("j", "'on':'a','once':true,'gates':[{'if':'activation.it.ok'}]"));
        assertThat(bench.fact("x", "a", "{'ok':false}")).contains("bind.rejected");
        assertThat(bench.fact("x", "a", "{'ok':true}")).contains("service.request j#1");
        assertThat(bench.fact("x", "a", "{'ok':true}")).containsExactly("ready a");
        assertThat(bench.fact("y", "a", "{'ok':true}")).contains("service.request j#2");
        bench.assertReplaysAlike();
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '"', textBlock = """
            {'g':0.4} | needs grade 0.5
            {'g':'1'} | needs grade 0.5
            {'g':0.5} | needs grade 0.8
            {'g':0.8} | failed
            """)
    void theFirstGateThatFailsRejects(String data, String reason) {
        Bench bench = new Bench(
                knot("a", "'collect':[{'as':'grade','match_type':'a','field':'g'}]", "grade != null"),
                operator(
                        "j",
                        "'on':'a','on_as':'s','gates':[{'scope':'s','min_grade':0.5},{'scope':'s','min_grade':0.8},{'if':'s.absent > 1'}]"));
        assertThat(bench.fact("x", "a", data)).containsExactly("ready a", "bind.rejected");
        assertThat(bench.last("bind.rejected").text("reason")).contains(reason);
    }

    @Test
    void aRejectionEmptiesTheBarrier() {
        Bench bench = withBind(operator("j", JOIN + ",'gates':[{'if':'false'}]"));
        bench.fact("x", "a");
        assertThat(bench.fact("x", "b")).contains("bind.rejected");
        assertThat(bench.fact("x", "b")).containsExactly("ready b");
    }

    @Test
    void aStandingDemandStaysInTheScopeAndDoesNotActAlone() {
        Bench bench = withBind(operator("j", "'on':'a','demands':[{'as':'rate','knot':'b','standing':true}]"));
        bench.fact("x", "a");
        assertThat(bench.fact("x", "b", "{'v':1}")).contains("service.request j#1");
        assertThat(bench.fact("x", "a")).contains("service.request j#2");
        assertThat(bench.fact("x", "b", "{'v':2}")).containsExactly("ready b");
        assertThat(bench.reading().barriers()).isEmpty();
        bench.fact("x", "a");
        assertThat(bench.last("service.request").path("scope").path("rate")).isEqualTo(json("{'it':{'v':2}}"));
        assertThatThrownBy(() -> withBind(operator("j", "'demands':[{'as':'rate','knot':'b','standing':true}]")))
                .hasMessageContaining("not standing");
    }

    @Test
    void keyAndCarryAreWorkedOutBeforeTheRequestGoes() {
        Bench bench = withBind(operator(
                "j", "'on':'a'", "'writes':'done','key':'activation.it.to','carry':{'twice':'activation.it.v * 2'}"));
        assertThat(bench.fact("x", "a", "{'to':'y'}")).containsExactly("ready a", "bind.rejected");
        assertThat(bench.fact("x", "a", "{'to':'y','v':1.5}")).contains("service.request j#1");
        assertThat(bench.last("service.request").text("answerKey")).isEqualTo("y");
        bench.fail("x", "j#1");
        assertThat(bench.last("service.failed"))
                .isEqualTo(json("{'bindId':'j','uid':'j#1','reason':'down','cause':'error','carried':{'twice':3}}"));

        bench.retry("x", "j#1");
        Emission answer = Emission.fact("y", "done", json("{'bindId':'j','uid':'j#1','result':1,'requestKey':'x'}"));
        bench.submit(new Submission.FinalAnswer(bench.open("x", "j#1"), List.of(answer)));
        assertThat(bench.openRequests()).isEmpty();
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '"', textBlock = """
            x | j.done | {'uid':'j#1','result':1}                    | true
            y | j.done | {'uid':'j#1','result':1,'requestKey':'x'}   | true
            y | other  | {'bindId':'j','uid':'j#9'}                  | true
            y | j.done | {'uid':'j#1','result':1}                    | false
            x | login  | {'uid':'j#1','result':'ok'}                 | false
            x | copied | {'bindId':'theirs','uid':'t#1','result':1}  | false
            """)
    void aCallersFactThatCouldBeTakenForAnAnswerIsRefused(String key, String type, String data, boolean refused) {
        Bench bench = withBind(operator("j", "'on':'a'"));
        bench.fact("x", "a");
        Emission fact = Emission.fact(key, type, json(data));

        assertThat(bench.step(new Submission.Emissions(List.of(fact), null, null)))
                .isInstanceOf(refused ? Outcome.Rejected.class : Outcome.Appended.class);
        assertThat(bench.openRequests()).hasSize(1);
    }
}
