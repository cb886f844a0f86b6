package dev.bowline.server;

import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** Feeds a fresh {@code bowline serve} a million tuples of orders, and times the studio's questions; see docs/studio.md. */
public final class Scale {
    private static final HttpClient CLIENT =
            HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();
    private static final int ORDERS = 70_000;
    private static final int BATCH = 250;
    private static final int RUNS = 9;

    private Scale() {}

    /** Takes the server's address. */
    public static void main(String[] arguments) throws IOException, InterruptedException {
        String orders =
                URI.create(arguments[0]).resolve("/api/machines/orders/").toString();
        for (int first = 0; first < ORDERS; first += BATCH) {
            String facts = IntStream.range(first, first + BATCH)
                    .mapToObj(Scale::order)
                    .collect(Collectors.joining(",", "[", "]"));
            String receipt = send(HttpRequest.newBuilder(URI.create(orders + "facts"))
                    .POST(HttpRequest.BodyPublishers.ofString(facts)));
            // Waits for the batch's last order to ship, so that no backlog is left to run beside the timings.
            get(
                    orders + "tuples?limit=1&type=order.shipped&key=order-" + (first + BATCH - 1) + "&from="
                            + number("firstOffset", receipt),
                    "text/event-stream");
        }
        System.out.println(number("tuples", get(orders + "studio/keys", "*/*")) + " tuples");
        for (String question : List.of(
                "state?key=order-100",
                "waiting",
                "explain?key=order-101",
                "tuples?key=order-101",
                "studio/overview",
                "studio/overview?key=order-101",
                "studio/rows",
                "studio/rows?key=order-101",
                "studio/rows?type=timer.set&offset=500000",
                "studio/rows?type=none",
                "studio/keys?containing=none",
                "studio/causes/999999",
                "studio/overview?offset=500000",
                "studio/overview?offset=999999")) {
            double[] millis = new double[question.contains("overview?offset") ? 1 : RUNS];
            for (int i = 0; i < millis.length; i++) {
                long start = System.nanoTime();
                get(orders + question, "*/*");
                millis[i] = (System.nanoTime() - start) / 1e6;
            }
            Arrays.sort(millis);
            System.out.printf(Locale.ROOT, "%8.0f ms  %s%n", millis[millis.length / 2], question);
        }
    }

    /** One order in twenty is never paid for. */
    private static String order(int number) {
        String fact =
                "{\"key\": \"order-" + number + "\", \"factType\": \"%s\", \"data\": {\"id\": \"p\", \"customer\": \"c"
                        + number % 1000 + "\", \"amount\": 20}}";
        return fact.formatted("order.placed") + (number % 20 == 0 ? "" : "," + fact.formatted("payment.received"));
    }

    private static String number(String name, String json) {
        return json.replaceAll("(?s).*\"" + name + "\":(\\d+).*", "$1");
    }

    private static String get(String address, String accept) throws IOException, InterruptedException {
        return send(HttpRequest.newBuilder(URI.create(address)).header("Accept", accept));
    }

    private static String send(HttpRequest.Builder request) throws IOException, InterruptedException {
        HttpResponse<String> response = CLIENT.send(request.build(), HttpResponse.BodyHandlers.ofString());
        if (response.statusCode() != 200) {
            throw new IOException(response.statusCode() + " " + response.body());
        }
        return response.body();
    }
}
