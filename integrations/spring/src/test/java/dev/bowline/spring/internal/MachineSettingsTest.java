package dev.bowline.spring.internal;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.typesafe.config.Config;
import dev.bowline.actors.internal.Settings;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.springframework.core.env.MapPropertySource;
import org.springframework.core.env.SystemEnvironmentPropertySource;
import org.springframework.mock.env.MockEnvironment;

class MachineSettingsTest {
    private static final String SHOP = "bowline.machines.my-shop.";

    private final MockEnvironment environment = new MockEnvironment();

    private Config read() {
        PropertyTree tree = new PropertyTree(environment);
        var machines = tree.childrenOf(MachineSettings.MACHINES);
        assertThat(machines).containsOnlyKeys("my-shop");
        return new MachineSettings(tree, machines.get("my-shop")).read();
    }

    private void variables(Map<String, Object> values) {
        environment.getPropertySources().addFirst(new SystemEnvironmentPropertySource("systemEnvironment", values));
    }

    @Test
    void aKeyMayBeSpeltAsBootAllows() {
        environment.setProperty("days", "30");
        environment.setProperty(SHOP + "settings.journal.keep", "${days}d");
        environment.setProperty(SHOP + "settings.stopGrace", "9s");
        environment.setProperty(SHOP + "settings.controllers.chargeCard.in-flight-max", "1");
        variables(Map.of(
                "BOWLINE_MACHINES_MYSHOP_SETTINGS_JOURNAL_WHENLOCKED", "standby",
                "BOWLINE_MACHINES_MYSHOP_SETTINGS_CONTROLLERS_CHARGECARD_INFLIGHTMAX", "2"));

        Config bowline = read().getConfig("bowline");

        assertThat(bowline.getString("journal.keep")).isEqualTo("30d");
        assertThat(bowline.getString("stop-grace")).isEqualTo("9s");
        assertThat(bowline.getString("journal.when-locked")).isEqualTo("standby");
        assertThat(bowline.getObject("controllers").unwrapped())
                .isEqualTo(Map.of("chargeCard", Map.of("in-flight-max", "2")));
    }

    @Test
    void aListReplacesThatOfALighterSource() {
        String seeds = SHOP + "pekko.cluster.seed-nodes";
        environment.withProperty(seeds + "[0]", "a").withProperty(seeds + "[1]", "b");
        environment.getPropertySources().addFirst(new MapPropertySource("profile", Map.of(seeds + "[0]", "c")));

        assertThat(read().getStringList("pekko.cluster.seed-nodes")).containsExactly("c");
    }

    @Test
    void aServersVariableKeepsItsSpellingAndIsNotLostToAnother() {
        String env = SHOP + "settings.mcp.files.env";
        environment.setProperty(env + ".HTTP_PROXY", "a");
        variables(Map.of("BOWLINE_MACHINES_MYSHOP_SETTINGS_MCP_FILES_ENV_HTTPPROXY", "b"));

        assertThat(read().getObject("bowline.mcp.files.env").unwrapped()).isEqualTo(Map.of("HTTP_PROXY", "b"));

        environment
                .getPropertySources()
                .addLast(new MapPropertySource("both", Map.of(env + ".NO_PROXY", "c", env + ".no_proxy", "d")));

        assertThatThrownBy(this::read).hasMessageContainingAll(env, "NO_PROXY", "no_proxy", "in brackets");
    }

    @Test
    void pekkoNeitherHooksNorEndsTheJvm() {
        environment.setProperty(SHOP + "pekko.coordinated-shutdown.exit-jvm", "on");

        Config shutdown = read().getConfig("pekko.coordinated-shutdown");

        assertThat(shutdown.getBoolean("exit-jvm")).isFalse();
        assertThat(shutdown.getBoolean("run-by-jvm-shutdown-hook")).isFalse();
    }

    @ParameterizedTest
    @CsvSource({
        "setings.lockstep, no such property",
        "settings.lock-stop, no such setting",
        "settings.journal.kep, no such setting",
        "settings.limits.wave-tuples, it must be from 1",
        "settings.graph, needs bowline-gpu"
    })
    void anErrorNamesItsProperty(String key, String cause) {
        environment.setProperty(SHOP + key, "0");

        assertThatThrownBy(() -> Settings.of(read())).hasMessageContainingAll(SHOP + key, cause);
    }

    @Test
    void aMisspeltVariableIsRefused() {
        environment.setProperty(SHOP + "programme", "shop");
        variables(Map.of("BOWLINE_MACHINES_MYSHOP_DATASORCE", "dataSource"));

        assertThatThrownBy(this::read).hasMessageContaining("datasorce: no such property");
    }

    @Test
    void aValueIsNotLostUnderOtherKeys() {
        environment.withProperty(SHOP + "pekko.a", "1").withProperty(SHOP + "pekko.a.b", "2");

        assertThatThrownBy(this::read).hasMessageContaining("pekko.a has both a value and keys below it");
    }
}
