package dev.bowline.dist;

import static org.assertj.core.api.Assertions.assertThat;

import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.domain.JavaModifier;
import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;

/** A public type of a library is API, so the manual must name it. One that is not meant for users belongs in an internal package. */
class PublicTypesTest {
    /** Only code counts, since many types are also plain words. */
    private static final Pattern CODE = Pattern.compile("(?s)```.*?```|`[^`]+`");

    @Test
    void theManualNamesEveryPublicType() {
        Set<String> named = Manual.pages().stream()
                .flatMap(page -> CODE.matcher(Manual.read(page)).results())
                .flatMap(code -> Pattern.compile("\\W+").splitAsStream(code.group()))
                .collect(Collectors.toSet());
        List<JavaClass> api = Modules.CLASSES.stream()
                .filter(type -> type.isTopLevelClass() && type.getModifiers().contains(JavaModifier.PUBLIC))
                .filter(type -> !type.getPackageName().matches(".*\\.(internal|app|files)\\b.*"))
                .toList();

        assertThat(api).extracting(JavaClass::getSimpleName).contains("Machine", "Journals", "Server", "Graph");
        assertThat(api.stream()
                        .filter(type -> !named.contains(type.getSimpleName()))
                        .map(JavaClass::getName))
                .as("public types that no code in the README or docs names")
                .isEmpty();
    }
}
