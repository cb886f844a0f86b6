package dev.bowline.core.internal.knot;

import static dev.bowline.core.internal.Bench.json;
import static dev.bowline.core.internal.Bench.knot;
import static org.assertj.core.api.Assertions.assertThat;

import dev.bowline.core.internal.Bench;
import java.util.Collections;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class DeterministicKnotTest {
    private static final String PAIR =
            "'collect':[{'as':'a','match_type':'a','field':'v'},{'as':'b','match_type':'b','field':'v'}]";
    private static final String BOTH = "a != null && b != null";

    @Test
    void eachKeyJoinsInAnyOrderAndStartsAgain() {
        Bench bench = new Bench(knot("k", PAIR, BOTH));
        assertThat(bench.fact("x", "a", "{'v':1}")).isEmpty();
        assertThat(bench.fact(null, "b", "{'v':2}")).isEmpty();
        assertThat(bench.fact(null, "a", "{'v':3}")).containsExactly("ready k");
        assertThat(bench.understanding()).isEqualTo(json("{'a':3,'b':2}"));
        assertThat(bench.fact("x", "b", "{'v':4}")).containsExactly("ready k");
        assertThat(bench.understanding()).isEqualTo(json("{'a':1,'b':4}"));
        assertThat(bench.fact("x", "b", "{'v':5}")).isEmpty();
        bench.assertReplaysAlike();
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '"', textBlock = """
            'equals':1        | {'f':1.0}  | true
            'equals':1        | {'f':'1'}  | false
            'equals':true     | {'f':'true'} | false
            'equals':null     | {'f':null} | true
            'equals':null     | {}         | false
            'not_equals':null | {}         | true
            'not_equals':1    | {'f':1.00} | false
            'equals':1        | {'g':{'f':1}} | false
            """)
    void whereComparesTopLevelScalarsWithoutCoercion(String clause, String data, boolean accepted) {
        Bench bench = new Bench(knot(
                "k", "'collect':[{'as':'a','match_type':'a','where':[{'field':'f'," + clause + "}]}]", "a != null"));
        assertThat(bench.fact("x", "a", data)).hasSize(accepted ? 1 : 0);
    }

    @Test
    void aFactIsWoundOncePerAcceptingRule() {
        Bench bench = new Bench(knot("k", """
                'collect':[
                  {'as':'last','match_type':'a','field':'v','reduce':'overwrite'},
                  {'as':'all','match_type':'a','field':'v','reduce':'append'},
                  {'as':'newest','match_type':'a','field':'v','reduce':'append','keep':2},
                  {'as':'n','match_type':'a','reduce':'count'},
                  {'as':'total','match_type':'a','field':'v','reduce':'sum'},
                  {'as':'large','match_type':'a','if':'data.v > 0.25'},
                  {'as':'never','match_type':'a','where':[{'field':'v','equals':0.1},{'field':'w','equals':1}]}]""", "n == 3"));
        bench.fact("x", "a", "{'v':0.3}");
        bench.fact("x", "a", "{'v':0.1}");
        bench.assertReplaysAlike();
        assertThat(bench.fact("x", "a", "{'v':0.2}")).containsExactly("ready k");
        assertThat(bench.understanding())
                .isEqualTo(json(
                        "{'last':0.2,'all':[0.3,0.1,0.2],'newest':[0.1,0.2],'n':3,'total':0.6,'large':{'v':0.3}}"));
    }

    @Test
    void aMissingFieldEmptiesASlotAndAppendsNull() {
        Bench bench = new Bench(knot(
                "k",
                "'collect':[{'as':'one','match_type':'a','field':'v'},{'as':'all','match_type':'a','field':'v','reduce':'append'}]",
                "one == null && all != null"));
        assertThat(bench.fact("x", "a", "{'v':1}")).isEmpty();
        assertThat(bench.fact("x", "a")).containsExactly("ready k");
        assertThat(bench.understanding()).isEqualTo(json("{'all':[1,null]}"));
    }

    @Test
    void aClewThatIsNeverResetIsReadyOnEachFurtherFact() {
        Bench bench = new Bench(knot("k", PAIR + ",'reset':'never'", BOTH));
        bench.fact("x", "a", "{'v':1}");
        bench.fact("x", "b", "{'v':2}");
        assertThat(bench.fact("x", "b", "{'v':3}")).containsExactly("ready k");
        assertThat(bench.understanding()).isEqualTo(json("{'a':1,'b':3}"));
        assertThat(bench.reading().finished()).isTrue();
    }

    @Test
    void resetOnClearsTheClewBeforeTheFactIsWound() {
        Bench bench = new Bench(knot("k", PAIR + ",'reset_on':['a','wipe']", BOTH));
        bench.fact("x", "b", "{'v':1}");
        assertThat(bench.fact("x", "a", "{'v':2}")).isEmpty();
        assertThat(bench.fact("x", "b", "{'v':3}")).containsExactly("ready k");
        bench.fact("x", "a", "{'v':4}");
        bench.fact("x", "wipe");
        assertThat(bench.fact("x", "b", "{'v':5}")).isEmpty();
    }

    @ParameterizedTest
    @CsvSource({"20,1", "19.99,1", "10.000000000000000001,1", "1e30,1", "10.0,0", "9.99,0"})
    void numbersCompareByValue(String amount, int readiness) {
        Bench bench = new Bench(knot("k", "'collect':[{'as':'amount','match_type':'a','field':'v'}]", "amount > 10"));
        assertThat(bench.fact("x", "a", "{'v':" + amount + "}")).isEqualTo(Collections.nCopies(readiness, "ready k"));
    }

    @Test
    void emptySlotsReadAsAnEmptyListOrZeroAndStillMeetNullGuards() {
        Bench bench = new Bench(knot("k", """
                'collect':[{'as':'go','match_type':'go'},{'as':'all','match_type':'a','reduce':'append'},
                  {'as':'n','match_type':'a','reduce':'count'}]""", "size(all) == 0 && n == 0 && all == null && n == null"));
        assertThat(bench.fact("x", "go")).containsExactly("ready k");
    }

    @Test
    void aConditionThatErrsIsFalseWhileASlotIsEmptyAndLoggedOtherwise() {
        Bench bench = new Bench(knot("k", PAIR, "a > b"));
        assertThat(bench.fact("x", "a", "{'v':2}")).isEmpty();
        assertThat(bench.fact("x", "b", "{'v':'one'}")).containsExactly("knot.failed");
        assertThat(bench.last("knot.failed").text("reason")).contains("a > b", "cannot compare");
        assertThat(bench.fact("x", "b", "{'v':1}")).as("the clew was kept").containsExactly("ready k");
        bench.assertReplaysAlike();
    }

    @Test
    void aFactThatCannotBeSummedLeavesTheTotalAsItWas() {
        Bench bench = new Bench(
                knot("k", "'collect':[{'as':'total','match_type':'a','field':'v','reduce':'sum'}]", "total == 3"));
        bench.fact("x", "a", "{'v':1}");
        assertThat(bench.fact("x", "a", "{'v':'2'}")).containsExactly("knot.failed");
        assertThat(bench.fact("x", "a", "{'v':2}")).containsExactly("ready k");
    }

    @Test
    void noAddendWipesASumOrShutsALaterOneOut() {
        Bench bench = new Bench(knot(
                "k",
                "'reset':'never','collect':[{'as':'t','match_type':'a','reduce':'sum','field':'n'}]",
                "t != null"));
        for (String addend : List.of("1e-1000", "100", "1e999", "1e-400", "9e399", "-9e399", "-1e-400", "5")) {
            bench.fact("x", "a", "{'n':" + addend + "}");
        }

        assertThat(bench.understanding().path("t").asDecimal()).isEqualByComparingTo("105");
        assertThat(bench.all("knot.failed")).hasSize(2);
        assertThat(bench.last("knot.failed").text("reason")).contains("the slot t sums n", "over 400 digits");
    }
}
