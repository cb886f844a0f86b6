/** Facts from Kafka topics, and to them. Start at {@link dev.bowline.kafka.KafkaInput} and {@link dev.bowline.kafka.KafkaOutput}. */
@NullMarked
package dev.bowline.kafka;

import org.jspecify.annotations.NullMarked;
