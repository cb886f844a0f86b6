package dev.bowline.core.internal.agent;

import static dev.bowline.core.internal.Bench.json;
import static dev.bowline.core.internal.agent.Shop.agent;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.bowline.core.internal.Bench;
import dev.bowline.core.internal.FactTypes;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ToolboxTest {
    private static final String LISTING =
            "{'version':'v1','tools':[{'name':'files.read'},{'name':'total'},{'name':'drop'}]}";

    private static Shop listed(String tools) {
        Shop shop = new Shop(new Bench(agent("", tools)), "k");
        assertThat(shop.say("hello")).containsExactly("service.request shop#1");
        assertThat(shop.bench().serve("k", "shop#1", LISTING)).containsExactly("inference.request shop#2");
        return shop;
    }

    private static List<String> offered(Shop shop) {
        return shop.given().path("tools").asArray().stream()
                .map(tool -> tool.path("name").asString())
                .toList();
    }

    @Test
    void aServersToolsAreListedEachTurnAndLoggedOnlyWhenTheyChange() {
        Shop shop = listed("{'mcp':'disk'}");
        shop.answer("hi");
        shop.say("again");

        assertThat(shop.bench().last(FactTypes.SERVICE_REQUEST).path("scope")).isEqualTo(json("{'version':'v1'}"));
        shop.bench().serve("k", "shop#3", "{'version':'v1'}");
        assertThat(offered(shop)).containsExactly("files_read", "total", "drop");
        shop.call("files_read");
        assertThat(shop.bench().last(FactTypes.SERVICE_REQUEST).toMap())
                .containsAllEntriesOf(json("{'mcp':'disk','tool':'files.read'}").toMap());
        shop.bench().assertReplaysAlike();
    }

    @Test
    void conversationsShareOneCopyOfAListingAlsoAfterARestore() {
        Bench bench = new Bench(agent("", "{'mcp':'disk'}"));
        String listing = "{'version':'v1','tools':[{'name':'a','description':'" + "x".repeat(9000) + "'}]}";
        for (int key = 0; key < 100; key++) {
            Shop shop = new Shop(bench, "k" + key);
            shop.say("hello");
            bench.serve(shop.key(), shop.open().get(0).uid(), listing);
        }

        for (Bench each : List.of(bench, bench.restored())) {
            assertThat(each.state.footprint()).isLessThan(100 * 9000 / 3);
            assertThat(new Shop(each, "k0").given().path("tools"))
                    .isSameAs(new Shop(each, "k99").given().path("tools"));
        }
        bench.assertReplaysAlike();
    }

    @Test
    void aServerCannotTakeTheNameOfADeclaredTool() {
        Shop shop = listed("{'mcp':'disk'},{'name':'total','service':{'compute':'1'}}");
        shop.call("total");

        assertThat(shop.bench().last(FactTypes.SERVICE_REQUEST).has("compute")).isTrue();
        assertThat(shop.bench().reading().toString()).contains("leaves out the tool total of the MCP server disk");
    }

    @Test
    void onlyChoosesToolsAndAnyEntryMayDemandApproval() {
        Shop shop =
                listed("{'mcp':'disk','only':['total','drop','lost']},{'mcp':'disk','only':['drop'],'approve':true}");

        assertThat(offered(shop)).containsExactly("total", "drop");
        assertThat(shop.bench().reading().toString()).contains("finds no tool lost");
        shop.call("total", "drop");
        assertThat(shop.open()).map(request -> request.work().awaitsCaller()).containsExactly(false, true);
    }

    @Test
    void aGuardThatNamesNoToolGuardsThemAll() {
        Shop shop = listed("{'mcp':'disk'},{'mcp':'disk','only':['dorp'],'approve':true}");
        shop.call("total", "drop");

        assertThat(shop.open()).hasSize(2).allMatch(request -> request.work().awaitsCaller());
        assertThat(shop.bench().reading().toString()).contains("all of that server's tools need approval");
    }

    @Test
    void aFailedListingStallsTheTurnUntilItIsRetried() {
        Shop shop = new Shop(new Bench(agent("", "{'mcp':'disk'}")), "k");
        shop.say("hello");

        assertThat(shop.bench().fail("k", "shop#1")).isEmpty();
        shop.bench().retry("k", "shop#1");
        assertThat(shop.bench().serve("k", "shop#1", LISTING)).containsExactly("inference.request shop#2");
        shop.bench().assertReplaysAlike();
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '"', textBlock = """
            ,'budget':0      |                                                                            | at least 1
            ,'timeout':'1h'  |                                                                            | neither timeout
            ,'keep':1        | {'name':'a b','service':{'compute':'1'}}                                   | letters, digits
            ,'keep':1        | {'name':'a','service':{}}                                                  | exactly one
            ,'keep':1        | {'name':'a','service':{'compute':'1','uid':'x'}}                           | none of
            ,'keep':1        | {'name':'a','service':{'compute':'1'}},{'name':'a','service':{'compute':'1'}} | two tools
            """)
    void refusesADefinitionWithAMistake(String wind, String tools, String reason) {
        assertThatThrownBy(() -> new Bench(agent(wind, tools == null ? "" : tools)))
                .hasMessageContaining(reason);
    }
}
