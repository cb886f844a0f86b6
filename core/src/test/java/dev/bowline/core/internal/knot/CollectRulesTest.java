package dev.bowline.core.internal.knot;

import static dev.bowline.core.internal.Bench.json;
import static dev.bowline.core.internal.Bench.knot;
import static org.assertj.core.api.Assertions.assertThat;

import dev.bowline.core.internal.Bench;
import dev.bowline.core.json.Json;
import dev.bowline.core.json.JsonObject;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

class CollectRulesTest {
    private static final String PAYMENTS =
            "{'as':'paid','match_type':'pay','reduce':'sum','field':'eur','unique_by':'data.id'}";

    private Bench bench;

    @AfterEach
    void replaysAlike() {
        bench.assertReplaysAlike();
    }

    private void start(String rules, String wind, String condition) {
        bench = new Bench(knot("k", "'collect':[" + rules + "]" + wind, condition));
    }

    private JsonObject clew() {
        return bench.stateOf("a").clews().get("k");
    }

    @Test
    void eachRuleSeesWhatTheEarlierOnesLeftAndStandingSlotsSurvive() {
        start("""
                {'as':'limit','match_type':'limit','field':'eur','standing':true},
                {'as':'granted','match_type':'ask','value':'limit != null && used + data.eur <= limit'},
                {'as':'used','match_type':'ask','value':'granted ? data.eur : 0','reduce':'sum','standing':true}""", ",'reset_on':['forgive']", "granted != null");
        bench.fact("a", "limit", "{'eur':100}");
        assertThat(bench.reading().finished()).isTrue();
        List<Json> granted = new ArrayList<>();
        for (int eur : List.of(60, 60, 40, 1)) {
            bench.fact("a", "ask", "{'eur':" + eur + "}");
            granted.add(bench.understanding().path("granted"));
        }
        assertThat(granted).hasToString("[true, false, true, false]");
        assertThat(clew()).isEqualTo(json("{'limit':100,'used':100}"));
        assertThat(bench.waiting()).isEmpty();
        bench.fact("a", "forgive");
        assertThat(clew()).isNull();
    }

    @Test
    void expressionsSeeTheFactTypeTheKeyAndAListThatThisFactExtended() {
        start("""
                {'as':'all','match_type':['x','y'],'reduce':'append','value':'factType + key'},
                {'as':'second','match_type':'y','if':'size(all) == 2','value':'all[1]'}""", "", "second == `y` + key");
        bench.fact("a", "x");
        assertThat(bench.fact("a", "y")).containsExactly("ready k");
        assertThat(bench.understanding()).isEqualTo(json("{'all':['xa','ya'],'second':'ya'}"));
    }

    @Test
    void aSlotHidesTheKeyEvenWhileItIsEmptyAndTheFactHidesASlot() {
        start("{'as':'key','match_type':'x'},{'as':'data','match_type':'y','if':'data.n == 1'}", "", "key == null");
        assertThat(bench.fact("a", "y", "{'n':1}")).containsExactly("ready k");
    }

    @Test
    void aFactThatFailsInALaterRuleLeavesNoTraceInAnEarlierOne() {
        start(
                PAYMENTS
                        + ",{'as':'all','match_type':'pay','reduce':'append'},{'as':'z','match_type':'pay','value':'data.z'}",
                "",
                "false");
        assertThat(bench.fact("a", "pay", "{'id':1,'eur':5}")).containsExactly("knot.failed");
        bench.fact("a", "pay", "{'id':1,'eur':7,'z':0}");
        assertThat(clew()).isEqualTo(json("{'paid':7,'z':0,'all':[{'id':1,'eur':7,'z':0}]}"));
    }

    @Test
    void aPaymentCountsOnceThroughAReadinessAndAnExpiryUntilItsKnotIsReset() {
        start(PAYMENTS, ",'timeout':'1m','reset_on':['again']", "paid >= 10");
        bench.fact("a", "pay", "{'id':1,'eur':6}");
        assertThat(bench.fact("a", "pay", "{'id':1.0,'eur':6}")).isEmpty();
        assertThat(bench.fact("a", "pay", "{'id':'1','eur':4}")).contains("ready k");
        assertThat(bench.fact("a", "pay", "{'id':1,'eur':10}")).isEmpty();
        assertThat(bench.reading().finished()).isTrue();
        assertThat(bench.reading().notes().get(1).text())
                .isEqualTo("knot k passed over this pay, since its slot paid has seen 1");

        bench.fact("a", "pay", "{'id':2,'eur':1}");
        assertThat(bench.advance(Duration.ofHours(1))).contains("knot.expired");
        assertThat(bench.fact("a", "pay", "{'id':2,'eur':10}")).isEmpty();
        assertThat(bench.stateOf("a").seen()).isEqualTo(Map.of("k", Map.of("paid", 3)));
        assertThat(bench.stateOf("a").clews()).isEmpty();
        assertThat(bench.fact("b", "pay", "{'id':2,'eur':10}")).contains("ready k");
        bench.fact("a", "again");
        assertThat(bench.fact("a", "pay", "{'id':2,'eur':10}")).contains("ready k");
    }

    @Test
    void manyValuesOfAnyShapeAreToldApartAcrossASnapshot() {
        start(PAYMENTS, "", "false");
        List<String> ids = new ArrayList<>(List.of("['a,b']", "['a','b']", "{'a':1,'b':2}", "true", "'true'"));
        IntStream.range(0, 30).forEach(i -> ids.add("'" + "x".repeat(20 + i) + "'"));
        ids.forEach(id -> bench.fact("a", "pay", "{'eur':1,'id':" + id + "}"));
        bench = bench.restored();
        ids.add("{'b':2.0,'a':1}");
        ids.forEach(id -> bench.fact("a", "pay", "{'eur':1,'id':" + id + "}"));
        assertThat(clew()).isEqualTo(json("{'paid':35}"));
    }

    @Test
    void aPaymentWithNoIdFailsInPlainSight() {
        start(PAYMENTS, "", "false");
        assertThat(bench.fact("a", "pay", "{'eur':1,'id':null}")).containsExactly("knot.failed");
        assertThat(bench.last("knot.failed").text("reason")).contains("unique by `data.id`, which is null");
        assertThat(bench.fact("a", "pay", "{'eur':1}")).containsExactly("knot.failed");
    }

    @Test
    void anEmptySlotExcusesOnlyAnExpressionThatUsedIt() {
        start(
                "{'as':'stolen','match_type':'stolen'},{'as':'swipe','match_type':'swipe'}",
                "",
                "stolen != null || swipe.eur > 9");
        assertThat(bench.fact("a", "swipe", "{'euro':10}")).containsExactly("knot.failed");
        start("{'as':'limit','match_type':'limit'},{'as':'swipe','match_type':'swipe'}", "", "swipe.eur > limit.eur");
        assertThat(bench.fact("a", "swipe", "{'eur':10}")).isEmpty();
        assertThat(bench.fact("b", "limit", "{'eur':10}")).isEmpty();
    }

    @Test
    void aWindowGoesByTheFactsOwnTimes() {
        start("{'as':'w','match_type':'x','reduce':'append','field':'n','within':'10m','by':'data.at'}", "", "false");
        for (String minute : List.of("20", "15", "05", "10", "21")) {
            bench.fact("a", "x", "{'n':'" + minute + "','at':'2030-01-01T01:" + minute + ":00+01:00'}");
            bench = bench.restored();
        }
        assertThat(clew()).isEqualTo(json("{'w':['15','20','21']}"));
        assertThat(bench.reading().notes())
                .extracting(note -> note.text())
                .containsExactly(
                        "knot k passed over this x, since its slot w holds nothing as old as 2030-01-01T00:05:00Z");
        assertThat(bench.fact("a", "x", "{'n':0,'at':17}")).containsExactly("knot.failed");
        assertThat(bench.last("knot.failed").text("reason")).contains("`data.at` gave a number, not a time");
    }
}
