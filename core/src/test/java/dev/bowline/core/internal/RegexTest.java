package dev.bowline.core.internal;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class RegexTest {
    @ParameterizedTest
    @CsvSource(delimiter = ';', textBlock = """
            ^[\\u00e0-\\u00ff]+$;           öä;    oa
            ^\\ud83d\\ude00\\u{1F600}$;     😀😀;  😀
            ^\\p{Script=Greek}$;            α;     a
            ^[(?=.]\\(?!$;                  .(!;   a!
            ^(?<year>\\d{4})-[a-z]{1,999}$; 2026-a; 26-a
            (?i)^é€$;                       É€;    E€
            """)
    void takesEcmaScriptsSpellings(String pattern, String fits, String doesNot) {
        assertThat(Regex.ofEcmaScript(pattern).isFoundIn(fits)).isTrue();
        assertThat(Regex.ofEcmaScript(pattern).isFoundIn(doesNot)).isFalse();
    }

    @Test
    void aLineBreakIsNoDotAndNoEnd() {
        assertThat(Regex.ofEcmaScript("^a.b$").isFoundIn("a\rb")).isFalse();
        assertThat(Regex.ofEcmaScript("^a$").isFoundIn("a\n")).isFalse();
    }

    @ParameterizedTest
    @CsvSource(delimiter = ';', textBlock = """
            a(?=b);                     lookaround
            (a)\\1;                     backreference
            a{1,1001};                  1000 at most
            (a{100}){100};              written out
            (a{100})(?i)\\Q\\E{100};    written out
            ([)]{100}){100};            written out
            (?i)\\x{1c80};              case cannot be ignored
            (?i)[a-€];                  case cannot be ignored
            """)
    void refusesWhatItCannotBound(String pattern, String cause) {
        assertThatThrownBy(() -> Regex.of(pattern))
                .isInstanceOf(IllegalArgumentException.class)
                .hasMessageContaining(cause);
    }
}
