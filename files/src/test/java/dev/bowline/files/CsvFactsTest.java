package dev.bowline.files;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.bowline.config.Programme;
import dev.bowline.core.json.Json;
import java.io.IOException;
import java.nio.charset.Charset;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** In these tables a tilde ends a line. */
class CsvFactsTest {
    private static final String TYPED = """
            {"properties": {"id": {"type": "string"}, "amount": {"type": "number"}, "ok": {"type": "boolean"},
                            "day": {"type": "string", "format": "date"}, "at": {"type": "string", "format": "date-time"}}}""";

    @TempDir
    Path folder;

    @ParameterizedTest
    @ValueSource(
            strings = {
                // Excel: in English, in German, with a title, with its hint, and as Unicode text
                "ID,Amount,OK,Day\r\n007,\"1,234.5\",TRUE,5/31/2024\r\n90210,,FALSE,1/2/2024\r\n,,,\r\n",
                "id;amount;ok;day\r\n007;1.234,5;WAHR;31.05.2024\r\n90210;#NV;FALSCH;02.01.2024\r\n",
                "Sales, May;;;~;;;~id;amount;ok;day~007;1234,5;TRUE;31/05/2024~~90210;;FALSE;02/01/2024",
                "sep=;\r\nid;amount;ok;day\r007;1234,5;1;2024/5/31\n90210;;0;2024-01-02\r\n",
                "Sales~id\tamount\tok\tday~007\t1234.5\tTRUE\t2024-05-31~90210\t\tFALSE\t2024-01-02~",
                "Sales, May 2024~By shop~id amount ok day~007 1234.5 TRUE 2024-05-31~90210 NA FALSE 2024-01-02~",
                "Shop,Rome~Year,2024~~id,amount,ok,day~007,1234.5,TRUE,2024-05-31~90210,,FALSE,2024-01-02~",
                // R: write.csv, write.csv2 and write.table
                "\"\",\"id\",\"amount\",\"ok\",\"day\"~\"1\",\"007\",1234.5,TRUE,2024-05-31~\"2\",\"90210\",NA,FALSE,2024-01-02~",
                "\"\";\"id\";\"amount\";\"ok\";\"day\"~\"1\";\"007\";1234,5;TRUE;2024-05-31~\"2\";\"90210\";NA;FALSE;2024-01-02~",
                "\"id\" \"amount\" \"ok\" \"day\"~\"1\" \"007\" 1234.5 TRUE 2024-05-31~\"2\" \"90210\" NA FALSE 2024-01-02~",
                // pandas: to_csv, and with decimal=","
                ",id,amount,ok,day~0,007,1234.5,True,2024-05-31~1,90210,,False,2024-01-02~",
                "id,amount,ok,day~007,\"1234,5\",True,2024-05-31~90210,,False,2024-01-02~",
                "# Exported: May, 2024~\"Sales, net\"~,,,,~,id,amount,ok,day~,007,1234.5,yes,2024-05-31~,90210,nan,no,2024-01-02"
            })
    void oneTableGivesTheSameFactsHoweverItIsSaved(String file) throws IOException {
        assertThat(read(TYPED, null, file))
                .isEqualTo("{id:007,amount:1234.5,ok:true,day:2024-05-31}{id:90210,ok:false,day:2024-01-02}");
        assertThat(facts(TYPED, null, file.replace('~', '\n').getBytes(UTF_8))
                        .get(1)
                        .path("id"))
                .isEqualTo(Json.of("90210"));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '¦', quoteCharacter = '`', textBlock = """
            a,b,c,d,e~007,"1,5",,NA,+49          ¦ {"a":"007","b":"1,5","c":"","d":"NA","e":"+49"}
            a,b,c,d~1.234,"2",TRUE,False         ¦ {"a":1.234,"b":2,"c":true,"d":false}
            a;c~1,5;192.168.100.200~1.234;       ¦ {"a":1.5,"c":"192.168.100.200"}{"a":1234,"c":""}
            "a","b"~NA,"NA"                      ¦ {"a":null,"b":"NA"}
            "","mpg"~"Mazda RX4",21              ¦ {"row":"Mazda RX4","mpg":21}
            "a" "b"~"1" "x \\"y\\", z" ""        ¦ {"a":"x \\"y\\", z","b":""}
            `# a b~1.0e+00 2~# the end`          ¦ {"a":1.0,"b":2}
            Sales in May~shop,sum~a,1            ¦ {"shop":"a","sum":1}
            `# Source: us~name~Ann Lee`          ¦ {"name":"Ann Lee"}
            "name"~"say ""hi""\"                 ¦ {"name":"say \\"hi\\""}
            note~a;b~c                           ¦ {"note":"a;b"}{"note":"c"}
            a,b~'s-Gravenhage,x;y|z~#f00,it's    ¦ {"a":"'s-Gravenhage","b":"x;y|z"}{"a":"#f00","b":"it's"}
            Price, net;n~1,5;2                   ¦ {"Price, net":1.5,"n":2}
            brand,n~Esso,1~Aral,2~Total,4        ¦ {"brand":"Esso","n":1}{"brand":"Aral","n":2}{"brand":"Total","n":4}
            """)
    void withNoSchemaACellIsWhatItLooksLike(String file, String expected) throws IOException {
        assertThat(facts("{}", null, file.replace('~', '\n').getBytes(UTF_8)).stream()
                        .map(Json::toString)
                        .collect(joining()))
                .isEqualTo(expected);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '¦', quoteCharacter = '`', textBlock = """
            {"properties": {"v": {"type": "string"}}}                                 ¦ TRUE   ¦ {"v":"TRUE"}
            {"properties": {"v": {"type": "string"}}}                                 ¦ NA     ¦ {"v":"NA"}
            {"properties": {"v": {"type": "integer"}}}                                ¦ 007    ¦ {"v":7}
            {"properties": {"v": {"type": ["number", "null"]}}}                       ¦ NA     ¦ {"v":null}
            {"properties": {"v": {"anyOf": [{"type": "string"}, {"type": "null"}]}}}  ¦ 12     ¦ {"v":"12"}
            {"properties": {"v": {"enum": ["1", "2"]}}}                               ¦ 2      ¦ {"v":"2"}
            {"properties": {"v": {"format": "date"}}}      ¦ 2024-05-31 00:00:00          ¦ {"v":"2024-05-31"}
            {"properties": {"v": {"format": "date-time"}}} ¦ 2024-05-31 10:00:00          ¦ {"v":"2024-05-31T10:00:00"}
            {"properties": {"v": {"format": "date-time"}}} ¦ 2024-05-31 10:00:00.50+02:00 ¦ {"v":"2024-05-31T10:00:00.50+02:00"}
            {"properties": {"v": {"format": "date-time"}}} ¦ 2024-05-31T10:00:00Z         ¦ {"v":"2024-05-31T10:00:00Z"}
            {"properties": {"v": {"format": "date-time"}}} ¦ 5/31/2024 12:05 AM           ¦ {"v":"2024-05-31T00:05:00"}
            {"properties": {"v": {"anyOf": [{"format": "date"}, {"const": "open"}]}}} ¦ open ¦ {"v":"open"}
            {"additionalProperties": {"type": "string"}}                              ¦ 4821e7 ¦ {"v":"4821e7"}
            {"$ref": "#/$defs/a", "$defs": {"a": {"properties": {"v": {"$ref": "#/$defs/b"}}}, "b": {"type": "string", "$ref": "#/$defs/b"}}} ¦ 1 ¦ {"v":"1"}
            """)
    void theSchemaDecidesAColumnsType(String schema, String cell, String expected) throws IOException {
        assertThat(facts(schema, null, ("v\n" + cell).getBytes(UTF_8))).containsExactly(Json.parse(expected));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '¦', quoteCharacter = '`', textBlock = """
            id;amount~a;1,234           ¦ 2: '1,234' can be read in two ways  ¦ decimal=comma    ¦ {id:a,amount:1.234}
            id;amount~a;1.234           ¦ 2: '1.234' can be read in two ways  ¦ decimal=comma    ¦ {id:a,amount:1234}
            id,amount~1.5,"1,234"       ¦ no other cell shows which           ¦ decimal=point    ¦ {id:1.5,amount:1234}
            amount;n~1.234;1,5~2.5;     ¦ 2: '1,5' may be a number or text    ¦ decimal=point    ¦ {amount:1.234,n:1,5}{amount:2.5,n:}
            amount;n~1.234;~1,5;~2.5;   ¦ 4: '1.234' can be read in two ways  ¦ decimal=comma    ¦ {amount:1234,n:}{amount:1.5,n:}{amount:2.5,n:}
            ver;amount~2.1;1.234        ¦ 2: '1.234' can be read in two ways  ¦ decimal=comma    ¦ {ver:2.1,amount:1234}
            a;b~1,5;1.234               ¦ 2: '1.234' can be read in two ways  ¦ decimal=comma    ¦ {a:1.5,b:1234}
            a;b~1,2;x~3,10;2.5          ¦ 2: '1,2' may be a number or text    ¦ decimal=point    ¦ {a:1,2,b:x}{a:3,10,b:2.5}
            word~hello~amount~bye       ¦ 3: this row names a field           ¦ header-line=1    ¦ {word:hello}{word:amount}{word:bye}
            word~~hi~~amount~~bye       ¦ 5: this row names a field           ¦ header-line=1    ¦ {word:hi}{word:amount}{word:bye}
            f,l~amount,Betrag~fee,Geld  ¦ 2: this row names a field           ¦ header-line=1    ¦ {f:amount,l:Betrag}{f:fee,l:Geld}
            id,amount~1,5~id,amount,t~3,6,1 ¦ 3: this row has 3 cells         ¦ header-line=3    ¦ {id:3,amount:6,t:1}
            a,b~1,5~id,amount,t~3,6,1   ¦ 3: this row names a field           ¦ header-line=3    ¦ {id:3,amount:6,t:1}
            day~01/02/2024              ¦ 2: '01/02/2024' can be read in two  ¦ date-order=dmy   ¦ {day:2024-02-01}
            Towns~name;land~Rom;Italien ¦ if line 1 is a title                ¦ header-line=2    ¦ {name:Rom,land:Italien}
            tags~a;b                    ¦ if line 1 is a title                ¦ header-line=1    ¦ {tags:a;b}
            name,2023~a,1               ¦ 1: the first row holds numbers      ¦ header-line=1    ¦ {name:a,2023:1}
            what,n~amount,5~id,6        ¦ 2: this row names a field           ¦ header-line=1    ¦ {what:amount,n:5}{what:id,n:6}
            a,b~c,d~id;amount~x;1,5     ¦ 3: this row has 1 cell              ¦ separator=semicolon ¦ {id:x,amount:1.5}
            """)
    void whatIsAmbiguousIsRefusedWithTheSettingThatDecidesIt(String file, String cause, String setting, String expected)
            throws IOException {
        assertThatThrownBy(() -> read(TYPED, null, file))
                .isInstanceOf(BadInput.class)
                .hasMessageContainingAll(cause, "--" + setting.substring(0, setting.indexOf('=')));
        assertThat(read(TYPED, setting, file)).isEqualTo(expected);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '¦', quoteCharacter = '`', textBlock = """
            id;amount~a;1,234~b;2,5     ¦ {id:a,amount:1.234}{id:b,amount:2.5}
            id;amount~a;1,234~b;2.5     ¦ {id:a,amount:1234}{id:b,amount:2.5}
            n;amount~1.234;1,5          ¦ {n:1234,amount:1.5}
            at~1/2/2024 0:00~13/2/2024  ¦ {at:2024-02-01T00:00:00}{at:2024-02-13T00:00:00}
            amount~1,5~1.234            ¦ {amount:1.5}{amount:1234}
            day~1/2/2024~13/2/2024      ¦ {day:2024-02-01}{day:2024-02-13}
            """)
    void aCellThatCanBeReadInOneWayDecidesForTheOthers(String file, String expected) throws IOException {
        assertThat(read(TYPED, null, file)).isEqualTo(expected);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '¦', quoteCharacter = '`', textBlock = """
            ~ ~,,~                               ¦ in.csv: it is empty
            id,amount~,~                         ¦ in.csv: it has no rows of data
            id,amount~"a~b",1~c                  ¦ in.csv:4: this row has 1 cell, but the header has 2
            id,amount~a,1~"b,2~c,3               ¦ in.csv:3: not CSV: a quote opens here
            id,amount~"a"b,1                     ¦ in.csv:2: not CSV: text follows a closing quote
            id,,amount~a,b,1                     ¦ in.csv:2: column 2 has 'b' in it, but no name
            ID,Id~a,b                            ¦ in.csv:1: the header has id twice
            day~31.02.2024                       ¦ in.csv:2: '31.02.2024' is not a date
            day~5/31/24                          ¦ in.csv:2: '5/31/24' has a year of two digits
            day~May 31                           ¦ in.csv:2: 'May 31' is not a date such as 2024-05-31
            day~2024-05-31 10:00                 ¦ in.csv:2: '2024-05-31 10:00' has a time of day
            at~2024-05-31 25:00                  ¦ in.csv:2: '2024-05-31 25:00' is not a time
            word~1~a,b~3,4                       ¦ in.csv:3: this row has 2 cells, but the header has 1
            id,amount~a,1.5~b,2~Total,3.5        ¦ in.csv:4: the row 'Total' adds up the rows above it
            """)
    void aBadFileIsRefusedWithItsLineAndCause(String file, String message) {
        assertThatThrownBy(() -> read(TYPED, null, file))
                .isInstanceOf(BadInput.class)
                .hasMessageContaining(message);
    }

    @Test
    void aMissingValueIsRefusedWhereTheSchemaRequiresOne() {
        String schema = "{\"required\": [\"n\"], \"properties\": {\"n\": {\"type\": \"number\"}}}";

        assertThatThrownBy(() -> read(schema, null, "a,n~x,NA")).hasMessageContaining("in.csv:2: n is 'NA', but");
    }

    @ParameterizedTest
    @ValueSource(strings = {"UTF-8", "UTF-16LE", "UTF-16BE"})
    void aByteOrderMarkSaysTheEncoding(String encoding) throws IOException {
        byte[] file = "\uFEFF\"id\"\tamount\r\nMüller €\t1,5\r\n".getBytes(encoding);

        assertThat(facts(TYPED, null, file)).containsExactly(Json.parse("{\"id\": \"Müller €\", \"amount\": 1.5}"));
    }

    @Test
    void textInAnotherEncodingIsNeverGuessedAt() throws IOException {
        byte[] file = "id\nMeier\nMüller €\n".getBytes(Charset.forName("windows-1252"));

        assertThatThrownBy(() -> facts(TYPED, null, file))
                .hasMessageContainingAll("in.csv:3: 'M?ller ?' is not UTF-8", "--encoding windows-1252");
        assertThat(facts(TYPED, "encoding=windows-1252", file).get(1).path("id"))
                .isEqualTo(Json.of("Müller €"));
    }

    @Test
    void aValueOnTheCommandLineHasItsFieldsTypeToo() {
        Programme.Input input =
                new Programme.Input("row", "row", "id", Optional.empty(), Optional.of(Json.parse(TYPED)));

        assertThat(FactCells.value("90210", input, TableSettings.NONE)).isEqualTo(Json.of("90210"));
    }

    /** The facts, without their quotes. */
    private String read(String schema, String setting, String file) throws IOException {
        return facts(schema, setting, file.replace('~', '\n').getBytes(UTF_8)).stream()
                .map(data -> data.toString().replace("\"", ""))
                .collect(joining());
    }

    private List<Json> facts(String schema, String setting, byte[] content) throws IOException {
        InputFile file =
                InputFile.of(Files.write(folder.resolve("in.csv"), content).toString());
        Programme.Input input =
                new Programme.Input("row", "row", "value", Optional.empty(), Optional.of(Json.parse(schema)));
        List<Json> facts = new ArrayList<>();
        new CsvFacts(file, Settings.of(setting), input, "k", null, Set.of())
                .forEach(row -> facts.add(row.fact().fact().data()));
        return facts;
    }
}
