package dev.bowline.core.internal.processor;

import static dev.bowline.core.internal.Bench.definition;
import static dev.bowline.core.internal.Bench.json;
import static dev.bowline.core.internal.Bench.knot;
import static org.assertj.core.api.Assertions.assertThat;

import dev.bowline.core.Emission;
import dev.bowline.core.Kind;
import dev.bowline.core.internal.Bench;
import dev.bowline.core.internal.definition.Scope;
import dev.bowline.core.internal.expression.Expression;
import dev.bowline.core.internal.log.Submission;
import dev.bowline.core.json.JsonObject;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

class ShortFormTest {
    private static final Emission SALE = knot(
            "sale",
            "'collect':[{'as':'order','match_type':'order'},{'as':'off','match_type':'off','reduce':'sum','field':'eur'}]",
            "order != null");

    private Bench bench;

    @AfterEach
    void replaysAlike() {
        bench.assertReplaysAlike();
    }

    private static Emission bind(String fields) {
        return definition(Kind.DESCRIPTOR_DEFINED, "{'id':'b'," + fields + "}");
    }

    @Test
    void aFactHoldsTheFilledSlots() {
        bench = new Bench(SALE, bind("'subscribesTo':'sale','actionConfig':{'writes':'sold','slots':true}"));
        assertThat(bench.fact("a", "order", "{'eur':5}")).containsExactly("ready sale", "sold");
        assertThat(bench.last("sold")).isEqualTo(json("{'order':{'eur':5}}"));
        assertThat(bench.reading().activity().get(1).acted()).isEqualTo(1);
    }

    @Test
    void carryAddsToTheFact() {
        bench = new Bench(
                SALE, bind("'subscribesTo':'sale','actionConfig':{'writes':'sold','slots':true,'carry':{'n':'key'}}"));
        bench.fact("a", "order");
        assertThat(bench.last("sold")).isEqualTo(json("{'order':{},'carried':{'n':'a'}}"));
    }

    @Test
    void dataReadsAnEmptySlotAsAConditionDoes() {
        bench = new Bench(
                SALE,
                bind("'subscribesTo':'sale','actionConfig':{'writes':'sold','key':'key + `!`',"
                        + "'data':{'net':'order.eur - off','plain':'off == null'}}"));
        bench.fact("a", "order", "{'eur':5}");
        assertThat(bench.last("sold")).isEqualTo(json("{'net':5,'plain':true}"));
        assertThat(bench.all("sold").get(0).key()).isEqualTo("a!");
        assertThat(bench.fact("a", "order")).containsExactly("ready sale", "bind.rejected");
        assertThat(bench.waiting()).containsExactly("a failure b");
        assertThat(bench.reading().failures()).singleElement().satisfies(failure -> {
            assertThat(failure.reason()).contains("order.eur - off");
            assertThat(failure.uid()).isNull();
            bench.submit(new Submission.Dismissal("a", failure.offset()));
        });
        assertThat(bench.reading().finished()).isTrue();
    }

    @Test
    void aBindWithNoServiceHasDemandsGatesAndOnce() {
        bench = new Bench(
                SALE,
                knot("stock", "stock"),
                bind("'operator':{'on':'sale','slots':true,'once':true,'demands':[{'as':'s','knot':'stock'}],"
                        + "'gates':[{'if':'order.eur > 1'}],'emit':{'writes':'sold'}}"));
        bench.fact("a", "order", "{'eur':9}");
        bench.fact("a", "order", "{'eur':1}");
        assertThat(bench.reading().describe(5))
                .contains("bind b lost 1 readiness that a later one replaced in its barrier");
        assertThat(bench.reading().notes()).isEmpty();
        assertThat(bench.fact("a", "stock")).contains("bind.rejected");
        assertThat(bench.reading().failures()).isEmpty();
        for (int i = 0; i < 2; i++) {
            bench.fact("a", "order", "{'eur':2}");
            bench.fact("a", "stock");
        }
        assertThat(bench.all("sold")).hasSize(1);
        assertThat(bench.last("sold")).isEqualTo(json("{'order':{'eur':2},'s':{'it':{}}}"));
    }

    @Test
    void aRequestsScopeIsTheSlots() {
        bench = new Bench(
                SALE, bind("'operator':{'on':'sale','slots':true,'service':{'compute':'1','emit':{'writes':'x'}}}"));
        bench.fact("a", "order", "{'eur':5}");
        JsonObject request = bench.last("service.request");
        assertThat(request.path("scope")).isEqualTo(json("{'order':{'eur':5}}"));
        assertThat(Scope.ofRequest("a", request).evaluate(Expression.compile("[order.eur - off, key]")))
                .hasToString("[5,\"a\"]");
    }

    @Test
    void dataThatLooksLikeAnAnswerIsNone() {
        bench = new Bench(
                SALE,
                knot("go", "go"),
                Bench.operator("ship", "'on':'go'"),
                bind(
                        "'subscribesTo':'sale','actionConfig':{'writes':'ship.done','data':{'uid':'order.uid','result':'1'}}"));
        bench.fact("a", "go");
        bench.fact("a", "order", "{'uid':'ship#1'}");
        assertThat(bench.openRequests()).hasSize(1);
    }
}
