package dev.bowline.persistence.internal;

import static org.assertj.core.api.Assertions.assertThat;

import java.security.cert.CertificateException;
import java.sql.SQLException;
import java.sql.SQLTransientConnectionException;
import java.util.concurrent.CompletionException;
import java.util.concurrent.TimeoutException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class OutagesTest {
    @ParameterizedTest
    @CsvSource({
        "08001, true",
        "08006, true",
        "53300, true",
        "57P01, true",
        "57P03, true",
        "25006, true",
        "08004, false",
        "28P01, false",
        "3D000, false",
        "42501, false",
        "23505, false"
    })
    void theStateDecidesAlsoWhenAPoolHasTimedOutOnIt(String state, boolean passes) {
        SQLException fault = new SQLException("a fault", state);

        assertThat(Outages.isOutage(new CompletionException(fault))).isEqualTo(passes);
        assertThat(Outages.isOutage(new SQLTransientConnectionException("timed out", state, fault)))
                .isEqualTo(passes);
    }

    @Test
    void aBusyPoolPassesAndAnUntrustedCertificateDoesNot() {
        assertThat(Outages.isOutage(new SQLTransientConnectionException("timed out")))
                .isTrue();
        assertThat(Outages.isOutage(new SQLException("SSL error", "08006", new CertificateException())))
                .isFalse();
    }

    @Test
    void aTimeoutIsAnOutageOfAServerButNotOfADisk() {
        Plugins server = new Plugins("journal", "snapshots", "m", true);

        assertThat(Outages.isOutage(new TimeoutException(), server)).isTrue();
        assertThat(Outages.isOutage(new TimeoutException(), Plugins.overStore("m", false)))
                .isFalse();
    }
}
