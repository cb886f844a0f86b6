package dev.bowline.examples.cluster;

import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/** {@code SERVER ORDERS STRIKE}: starts the nodes, sends orders, strikes the oldest node a third of the way in, and audits. */
public final class Trial {
    private static final Duration STALL_MAX = Duration.ofMinutes(3);
    private static final Duration BRIEF_CUT = Duration.ofSeconds(10);
    private static final int PARTITIONS = 8;

    private final String server;
    private final List<Order> orders;
    private final Strike strike;
    private final Nodes nodes;
    private final Client client;
    private final Evidence evidence = new Evidence();
    private final Findings findings = new Findings();
    private final long beganMillis = System.currentTimeMillis();
    private @Nullable Impact impact;

    private Trial(String server, List<Order> orders, Strike strike, Nodes nodes) {
        this.server = server;
        this.orders = orders;
        this.strike = strike;
        this.nodes = nodes;
        this.client = new Client(orders, nodes.all);
    }

    public static void main(String[] arguments) throws IOException, InterruptedException {
        Strike strike = Strike.named(arguments[2]);
        Nodes nodes = new Nodes(strike);
        Runtime.getRuntime().addShutdownHook(new Thread(nodes::killAll));
        System.out.println("The nodes log to " + nodes.logs + ".");
        Trial trial = new Trial(arguments[0], Order.many(Integer.parseInt(arguments[1])), strike, nodes);
        try {
            trial.run();
        } catch (IllegalStateException e) {
            trial.findings.require(false, "" + e.getMessage());
        }
        System.out.println(trial.findings.isSound() ? "All is well." : "The trial has failed.");
        System.exit(trial.findings.isSound() ? 0 : 1);
    }

    private void run() throws IOException, InterruptedException {
        if (strike.isClustered()) {
            startCluster();
        } else {
            startPair();
        }

        // Some orders are kept for after the strike, and some for after the recovery, however slow the nodes are.
        tell("Sending " + orders.size() + " orders, " + Client.ORDERS_PER_SECOND + " a second.");
        client.placeUpTo(orders.size() * 2 / 3);
        await("the first receipts", () -> client.progress() >= orders.size() * 2 / 3 && client.inFlight() > 0);
        client.placeUpTo(orders.size() * 9 / 10);
        NodeProcess oldest = nodes.get(1);
        List<String> hit =
                strike == Strike.DATABASE ? running() : oldest.status().partitions();
        Impact struck = new Impact(strike, oldest, hit, client.inFlight());
        impact = struck;
        findings.require(strike.isClustered() || nodes.get(2).status().standby(), "node 2 did not wait for the strike");
        strike(oldest, struck);
        client.placeUpTo(orders.size());
        await("the last receipts", client::isDone);

        tell("Every submission has a receipt. Reading the logs.");
        List<String> customers =
                orders.stream().map(Order::customerKey).distinct().toList();
        nodes.get(2).tell(new Message.Report(Evidence.FACT_TYPES, customers));
        await("the report", () -> evidence.isComplete);
        System.out.println();
        struck.report(client, evidence, findings);
        new Audit(orders, client.submissions(), evidence, findings).conduct();
    }

    private void startCluster() throws IOException, InterruptedException {
        await("node 1 to listen", nodes.start(1)::hasSpoken);
        nodes.start(1);
        nodes.start(1);
        awaitSpread();
    }

    private void startPair() throws IOException, InterruptedException {
        await("the writer to start", nodes.start(1)::takesCalls);
        NodeProcess second = nodes.start(1);
        await("node 2 to stand by", () -> second.status().standby());
        tell("Node 1 is the writer, and node 2 reports that it stands by.");
    }

    private void strike(NodeProcess oldest, Impact struck) throws IOException, InterruptedException {
        switch (strike) {
            case KILL, STANDBY -> {
                tell("Killing node 1 with SIGKILL.");
                oldest.kill();
                awaitRecovery(struck);
            }
            case STANDBY_TERM -> {
                tell("Stopping node 1 with SIGTERM.");
                oldest.signal("TERM");
                awaitRecovery(struck);
            }
            case PAUSE, STANDBY_PAUSE -> {
                tell("Pausing node 1 with SIGSTOP.");
                oldest.signal("STOP");
                awaitRecovery(struck);
                tell("Resuming node 1, which believes that it is still a writer.");
                oldest.signal("CONT");
                await(
                        "node 1 to give way",
                        () -> oldest.hasEnded() || oldest.status().standby());
                if (!oldest.hasEnded()) {
                    tell("Node 1 reports that it stands by.");
                }
            }
            case DATABASE -> {
                tell("Crashing PostgreSQL, and starting it again.");
                Process crash = new ProcessBuilder("integrations/postgres/scratch-server", "crash", server)
                        .inheritIO()
                        .start();
                await("PostgreSQL to start", () -> !crash.isAlive());
                findings.require(crash.exitValue() == 0, "PostgreSQL could not be crashed");
                awaitRecovery(struck);
            }
            case NETWORK_BRIEF -> {
                tell("Cutting node 1 off from the others, but not from the database.");
                nodes.cutOff(oldest);
                long healMillis = System.currentTimeMillis() + BRIEF_CUT.toMillis();
                await("the time to heal", () -> System.currentTimeMillis() >= healMillis);
                findings.require(!struck.anyIsBack(), "the others reached node 1's partitions through the cut");
                tell("Healing the network.");
                nodes.heal(oldest);
                awaitRecovery(struck);
                // Had the cut been held against it, it would be downed within this time.
                long safeMillis = healMillis + strike.stableAfterSeconds() * 1000L;
                await("the resolver's patience to pass", () -> System.currentTimeMillis() >= safeMillis);
                awaitSpread();
            }
            case NETWORK -> {
                tell("Cutting node 1 off from the others, but not from the database.");
                nodes.cutOff(oldest);
                awaitRecovery(struck);
                await("node 1 to end", oldest::hasEnded);
                tell("Healing the network, and starting node 4.");
                nodes.heal(oldest);
                nodes.start(2);
                awaitSpread();
            }
        }
    }

    private void awaitRecovery(Impact struck) throws InterruptedException {
        await("the struck partitions to give receipts", struck::allAreBack);
        tell("Receipts are coming again.");
    }

    /** Waits until every node that has not ended is ready, and has its share of the partitions. */
    private void awaitSpread() throws InterruptedException {
        await(
                "the partitions to spread",
                () -> running().size() == PARTITIONS
                        && live().stream()
                                .allMatch(node -> node.takesCalls()
                                        && node.status().ready()
                                        && node.status().partitions().size() >= PARTITIONS / live().size()));
        live().forEach(node -> tell("Node " + node.number + " runs "
                + String.join(" ", node.status().partitions()) + "."));
    }

    private List<NodeProcess> live() {
        return nodes.all.stream().filter(node -> !node.hasEnded()).toList();
    }

    private List<String> running() {
        return live().stream()
                .flatMap(node -> node.status().partitions().stream())
                .sorted()
                .toList();
    }

    /** Keeps the client going, and takes in what the nodes say, until the condition holds. */
    private void await(String what, BooleanSupplier condition) throws InterruptedException {
        int progress = -1;
        long giveUpMillis = 0;
        while (!condition.getAsBoolean()) {
            long now = System.currentTimeMillis();
            if (progress != client.progress() + evidence.facts.size()) {
                progress = client.progress() + evidence.facts.size();
                giveUpMillis = now + STALL_MAX.toMillis();
            } else if (now > giveUpMillis) {
                throw new IllegalStateException(
                        "nothing has happened for " + STALL_MAX.toSeconds() + " s, while waiting for " + what);
            }
            client.tick(now);
            TimeUnit.MILLISECONDS.sleep(5);
            for (int left = nodes.heard.size(); left > 0; left--) {
                take(nodes.heard.remove());
            }
        }
    }

    private void take(NodeProcess.Heard heard) {
        Message message = heard.message();
        evidence.take(message);
        if (message instanceof Message.Receipted receipt) {
            Client.Answered answered = client.onReceipt(receipt, heard.node(), heard.millis());
            if (impact != null) {
                impact.note(answered);
            }
        } else if (message instanceof Message.Found found) {
            client.onFound(found, heard.millis());
        } else if (message instanceof Message.NotNow excuse) {
            client.onNotNow(excuse, heard.node(), heard.millis());
        } else if (message instanceof Message.Broke broke) {
            throw new IllegalStateException(heard.node() + ": " + broke.reason());
        } else if (message instanceof Message.Ended ended) {
            tell("Node " + heard.node().number + " has ended: " + ended.reason());
            if (impact == null || heard.node().number != 1 || !strike.endsNode()) {
                throw new IllegalStateException(heard.node() + " should not have ended");
            }
        }
    }

    private void tell(String news) {
        System.out.printf("%8s   %s%n", Findings.seconds(System.currentTimeMillis() - beganMillis), news);
    }
}
