package dev.bowline.app.serve;

import java.io.File;
import java.time.Duration;
import java.util.List;
import java.util.function.Supplier;
import java.util.logging.Level;
import java.util.stream.Stream;
import org.openqa.selenium.By;
import org.openqa.selenium.ElementClickInterceptedException;
import org.openqa.selenium.Keys;
import org.openqa.selenium.NoSuchElementException;
import org.openqa.selenium.Point;
import org.openqa.selenium.StaleElementReferenceException;
import org.openqa.selenium.WebElement;
import org.openqa.selenium.chrome.ChromeDriver;
import org.openqa.selenium.chrome.ChromeDriverService;
import org.openqa.selenium.chrome.ChromeOptions;
import org.openqa.selenium.interactions.Actions;
import org.openqa.selenium.logging.LogEntry;
import org.openqa.selenium.logging.LogType;
import org.openqa.selenium.support.ui.Select;
import org.openqa.selenium.support.ui.WebDriverWait;

/** Headless Chromium, from the PATH. Every step waits for what it needs, since the page redraws as the log grows. */
final class Browser implements AutoCloseable {
    private final ChromeDriver driver;

    Browser() {
        ChromeOptions options = new ChromeOptions()
                .setBinary(onPath("chromium", "chromium-browser", "google-chrome"))
                .addArguments(
                        "--headless",
                        "--window-size=1500,1100",
                        "--disable-gpu",
                        "--disable-quic",
                        "--no-first-run",
                        "--disable-background-networking",
                        "--disable-component-update",
                        "--disable-sync",
                        "--disable-dev-shm-usage");
        if (System.getProperty("user.name").equals("root")) {
            options.addArguments("--no-sandbox");
        }
        driver = new ChromeDriver(
                new ChromeDriverService.Builder()
                        .usingDriverExecutable(onPath("chromedriver"))
                        .build(),
                options);
    }

    private static File onPath(String... names) {
        return Stream.of(names)
                .flatMap(name -> Stream.of(System.getenv("PATH").split(File.pathSeparator, -1))
                        .map(folder -> new File(folder, name)))
                .filter(File::canExecute)
                .findFirst()
                .orElseThrow(
                        () -> new AssertionError(names[0] + " is not on the PATH; Debian has it in chromium-driver"));
    }

    /** Loads the page afresh, with nothing remembered. */
    void open(Serving server, String fragment) {
        driver.get(server.uri() + "page/shell/logo.svg");
        driver.executeScript("localStorage.clear(); sessionStorage.clear()");
        driver.get(server.uri() + "#" + fragment);
    }

    void reload() {
        driver.navigate().refresh();
    }

    <T> T await(String what, Supplier<T> condition) {
        return new WebDriverWait(driver, Duration.ofSeconds(60), Duration.ofMillis(40))
                .ignoreAll(List.of(
                        NoSuchElementException.class,
                        StaleElementReferenceException.class,
                        ElementClickInterceptedException.class))
                .withMessage(() -> what + ", on a page that says:\n" + script("return document.body.innerText"))
                .until(unused -> condition.get());
    }

    /** The first element that the selector finds and that has this text in it. */
    WebElement find(String selector, String text) {
        return await(selector + " with '" + text + "'", () -> lookUp(selector, text));
    }

    WebElement find(String selector) {
        return find(selector, "");
    }

    private WebElement lookUp(String selector, String text) {
        return (WebElement) script(
                "return [...document.querySelectorAll(arguments[0])].find(one => one.textContent.includes(arguments[1]))",
                selector,
                text);
    }

    void awaitCount(String selector, int count) {
        await(
                count + " of " + selector,
                () -> driver.findElements(By.cssSelector(selector)).size() == count);
    }

    void click(String selector, String text) {
        await("a click on " + selector + " with '" + text + "'", () -> {
            WebElement element = lookUp(selector, text);
            if (element != null) {
                element.click();
            }
            return element != null;
        });
    }

    void click(String selector) {
        click(selector, "");
    }

    /** Replaces what a field holds. */
    void type(String selector, CharSequence text) {
        find(selector).sendKeys(Keys.chord(Keys.CONTROL, "a"), text);
    }

    void choose(String selector, String option) {
        find(selector + " option", option);
        new Select(find(selector)).selectByVisibleText(option);
    }

    void press(CharSequence keys) {
        driver.switchTo().activeElement().sendKeys(keys);
    }

    /** By position, since either end may be redrawn meanwhile. */
    void drag(String from, String to) {
        Point start = centreOf(from);
        Point end = centreOf(to);
        new Actions(driver, Duration.ZERO)
                .moveToLocation(start.x, start.y)
                .clickAndHold()
                .moveToLocation(start.x + 5, start.y + 5)
                .moveToLocation(end.x, end.y)
                .release()
                .perform();
    }

    private Point centreOf(String selector) {
        find(selector);
        List<?> centre = (List<?>) script(
                "const box = document.querySelector(arguments[0]).getBoundingClientRect();"
                        + " return [box.x + box.width / 2, box.y + box.height / 2]",
                selector);
        return new Point(((Number) centre.get(0)).intValue(), ((Number) centre.get(1)).intValue());
    }

    Object script(String script, Object... arguments) {
        return driver.executeScript(script, arguments);
    }

    /** What the page has thrown, and what its content security policy has blocked, since this was last asked. */
    List<String> errors() {
        return driver.manage().logs().get(LogType.BROWSER).getAll().stream()
                .filter(entry -> entry.getLevel().equals(Level.SEVERE))
                .map(LogEntry::getMessage)
                .filter(message -> !message.matches("(?s)\\S+/(api/\\S+|favicon.ico) - Failed to load resource.*"))
                .toList();
    }

    @Override
    public void close() {
        driver.quit();
    }
}
