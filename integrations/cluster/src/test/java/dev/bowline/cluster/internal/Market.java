package dev.bowline.cluster.internal;

import dev.bowline.actors.Audit;
import dev.bowline.actors.VirtualTime;
import dev.bowline.config.Programme;
import dev.bowline.core.Emission;
import dev.bowline.core.Tuple;
import dev.bowline.core.json.Json;
import dev.bowline.core.json.JsonNumber;
import dev.bowline.core.json.JsonObject;
import dev.bowline.membrane.Answer;
import dev.bowline.membrane.Controller;
import dev.bowline.membrane.Request;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.SplittableRandom;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;

/**
 * The programme that simulated clusters run, and its facts. Each has a {@code serial} of its own, which all that follows from it
 * carries too.
 *
 * <ul>
 *   <li>A <em>tour</em> goes from an account through three others and back, by three emit binds and an operator.
 *   <li>An <em>order</em> has a deadline. It is paid on its own key, or by a remittance from an account.
 *   <li>A <em>question</em> on a desk waits for a caller, whose answer closes a file. A partition that is
 *       full takes that fact, and no other.
 *   <li>A <em>booking</em> goes from an account to a seat of its own, which is held until its time. Its parts are priced in turn, and
 *       the prices go back to the account. That withdraws it, which cancels the seat's request. The seat is then closed.
 *   <li>A <em>bell</em> rings twice, and an account hears it.
 * </ul>
 */
final class Market {
    static final Duration DEADLINE = Duration.ofSeconds(8);
    static final List<String> ACCOUNTS = List.of("ann", "bob", "cy", "di", "eve", "flo");
    static final List<String> DESKS = List.of("north", "south");

    static final String BELL = "bell";
    static final List<Instant> RINGS = List.of(Instant.ofEpochSecond(60), Instant.ofEpochSecond(120));

    private static final String TEXT = """
            pipeline: market
            closes_on: [decided, vacated]
            remember_for: 40s
            inputs:
              - {id: bell, writes: rung, cron: "1,2 1 1 1 *", zone: Europe/Paris}
              - {id: tour, writes: in.tour}
              - {id: order, writes: in.order}
              - {id: invoice, writes: in.invoice}
              - {id: payment, writes: in.payment}
              - {id: remit, writes: in.remit}
              - {id: question, writes: in.question}
              - {id: booking, writes: in.booking}
            knots:
              - {id: leg0, strategy: deterministic, condition: it != null, wind: {collect: [{as: it, match: in.tour}]}}
              - {id: leg1, strategy: deterministic, condition: it != null, wind: {collect: [{as: it, match: hop.1, field: understanding}]}}
              - {id: leg2, strategy: deterministic, condition: it != null, wind: {collect: [{as: it, match: hop.2, field: carried}]}}
              - {id: leg3, strategy: deterministic, condition: it != null, wind: {collect: [{as: it, match: hop.3, field: understanding}]}}
              - id: totals
                strategy: deterministic
                condition: never != null
                wind:
                  collect:
                    - {as: never, match: never}
                    - {as: fees, match: hop.2, field: result, reduce: sum}
                    - {as: tours, match: hop.4, reduce: count}
              - {id: remitting, strategy: deterministic, condition: it != null, wind: {collect: [{as: it, match: in.remit}]}}
              - id: paid
                strategy: deterministic
                condition: order != null && payment != null
                wind: {timeout: 8s, collect: [{as: order, match: in.order}, {as: payment, match: in.payment}]}
              - id: remitted
                strategy: deterministic
                condition: order != null && payment != null
                wind: {timeout: 8s, collect: [{as: order, match: in.invoice}, {as: payment, match: hop.remittance}]}
              - {id: asked, strategy: deterministic, condition: it != null, wind: {collect: [{as: it, match: in.question}]}}
            descriptors:
              - {id: first, action: emit, on: leg0, writes: hop.1, key: it.first}
              - id: second
                action: operator
                on: leg1
                service: {instruction: fee, emit: {writes: hop.2, key: activation.it.it.second, carry: {it: activation.it.it}}}
              - {id: third, action: emit, on: leg2, writes: hop.3, key: it.it.third}
              - {id: back, action: emit, on: leg3, writes: hop.4, key: it.it.it.home}
              - {id: remit, action: emit, on: remitting, writes: hop.remittance, key: it.order}
              - id: ask
                action: operator
                on: asked
                service: {instruction: decide, via: caller, emit: {writes: decided, key: activation.it.file}}
              - id: book
                when: {it: in.booking}
                writes: hop.booked
                key: it.seat
                data: {serial: it.serial, parts: it.parts, at: it.at, home: key}
              - id: hold
                when: {it: hop.booked, due: {match: hop.booked, field: at}}
                wind: {until: due, expires_as: released}
              - id: late
                when: {it: {match: released, field: it, if: data.due < "1970"}}
                writes: hop.late
                key: it.home
              - id: price
                when: {it: hop.booked, a: {match: hop.booked, field: parts}}
                serial: true
                service: {instruction: fee, each: a}
                writes: hop.priced
                key: it.home
                carry: {serial: it.serial, seat: key}
              - id: confirm
                when: {it: hop.booked}
                cancel_on: [hop.withdrawn]
                fails_as: hop.unconfirmed
                service: {instruction: confirm, via: caller}
                writes: confirmed
                carry: {serial: it.serial}
              - {id: withdraw, when: {it: {match: hop.priced, field: carried}}, writes: hop.withdrawn, key: it.seat}
              - {id: vacate, when: {it: released, why: hop.unconfirmed}, writes: vacated}
              - {id: hear, when: {it: rung}, writes: heard, key: '"ann"'}
            """;

    static final Programme PROGRAMME = Programme.parse(TEXT);

    /** The same with other names, which a deploy may go to and back from. */
    static final Programme RENAMED = Programme.parse(TEXT.replace("id: paid", "id: settled\n    was: paid")
            .replace("id: totals", "id: sums\n    was: totals")
            .replace("as: fees,", "as: charges, was: fees,")
            .replace("id: second", "id: charge\n    was: second")
            .replace("id: hold", "id: reserve\n    was: hold")
            .replace("id: vacate,", "id: leave, was: vacate,"));

    private Market() {}

    /** The controller, which names a tour's fee. Now and then it takes seconds. */
    static Controller fees(VirtualTime time, SplittableRandom random) {
        return new Controller() {
            @Override
            public String name() {
                return "fees";
            }

            @Override
            public boolean claims(Request request) {
                return request.isForDefaultModel();
            }

            @Override
            public CompletionStage<Answer> discharge(Request request) {
                CompletableFuture<Answer> answer = new CompletableFuture<>();
                time.after(
                        Duration.ofMillis(random.nextInt(random.nextInt(4) == 0 ? 3000 : 3)),
                        () -> answer.complete(Answer.result(serialIn(request.scope()))));
                return answer;
            }
        };
    }

    /** That of the caller's fact which this is or follows from; 0 if it has none. */
    static long serialOf(Tuple tuple) {
        return serialIn(Audit.dataOf(tuple));
    }

    static long serialOf(Emission fact) {
        return serialIn(fact.payload());
    }

    private static long serialIn(Json value) {
        if (!(value instanceof JsonObject object)) {
            return 0;
        } else if (object.get("serial") instanceof JsonNumber serial) {
            return serial.asLong();
        }
        return object.toMap().values().stream()
                .mapToLong(Market::serialIn)
                .max()
                .orElse(0);
    }
}
