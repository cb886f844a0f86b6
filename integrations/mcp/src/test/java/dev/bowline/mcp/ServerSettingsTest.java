package dev.bowline.mcp;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.typesafe.config.ConfigException;
import com.typesafe.config.ConfigFactory;
import dev.bowline.membrane.Answer;
import dev.bowline.membrane.Controller;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ServerSettingsTest {
    @Test
    void eachServerHasTwoControllersAndThereAreNoneByDefault() {
        assertThat(McpController.fromSettings(ConfigFactory.load().getConfig("bowline")))
                .isEmpty();
        assertThat(McpController.fromSettings(ConfigFactory.parseString("mcp.a.command = [a], mcp.b.command = [b]")))
                .extracting(Controller::name)
                .containsExactly("a", "a-listing", "b", "b-listing");
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "env.A = b                                | bowline.mcp.shop.url': a server needs either",
                "url = x, command = [a]                   | bowline.mcp.shop.url': a server needs either",
                "url = hush                               | bowline.mcp.shop.url': the URL must start",
                "url = x, secret-env = [A]                | bowline.mcp.shop.secret-env': it goes with a command",
                "command = [a], token-env = A             | bowline.mcp.shop.token-env': it goes with a url",
                "command = []                             | bowline.mcp.shop.command': expected a program",
                "command = run hush                       | command has type STRING rather than LIST",
                "command = [a], secret-env = [hush]       | bowline.mcp.shop.secret-env': expected the names",
                "command = [a], env.A = [hush]            | A has type LIST rather than STRING",
                "command = [a], args = [hush]             | bowline.mcp.shop.args': no such setting"
            })
    void aWrongEntryIsNamedButNotQuoted(String entry, String message) {
        assertThatThrownBy(() -> new Client("mcp.shop { " + entry + " }"))
                .isInstanceOf(ConfigException.class)
                .hasMessageContaining(message)
                .hasMessageNotContaining("hush");
    }

    @Test
    void aMissingProgramOrSecretIsADefectOnceThereIsARequest(@TempDir Path folder) {
        String command = "mcp.shop.command = [\"\"\"" + folder.resolve("absent") + "\"\"\", hush]\n";
        try (Client lacksProgram = new Client(command);
                Client lacksSecret = new Client(command + "mcp.shop.secret-env = [SHOP_KEY]")) {
            assertThat(lacksProgram.list().join())
                    .isInstanceOfSatisfying(
                            Answer.Defect.class,
                            defect -> assertThat(defect.reason())
                                    .contains("bowline.mcp.shop.command does not start", "absent")
                                    .doesNotContain("hush"));
            assertThat(lacksSecret.call("refund").join())
                    .isEqualTo(Answer.defect("the environment variable SHOP_KEY is not set"));
        }
    }
}
