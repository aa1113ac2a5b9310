import java.io.FileReader;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.Properties;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;

/** A bare consumer loop. For each topic named on its input, it prints how many values hold the text. */
public class Search {
    public static void main(String[] arguments) throws Exception {
        var settings = new Properties();
        settings.load(new FileReader(arguments[0]));
        settings.remove("group.id");
        settings.put("max.poll.records", "20000");
        settings.put("max.partition.fetch.bytes", "4194304");
        settings.put("receive.buffer.bytes", "-1");
        settings.put("fetch.max.wait.ms", "5");
        settings.put("check.crcs", "false"); // the portal checks none either
        var input = new java.util.Scanner(System.in);
        try (var consumer = new KafkaConsumer<>(settings, new ByteArrayDeserializer(), new ByteArrayDeserializer())) {
            while (input.hasNextLine()) {
                var topic = input.nextLine();
                var partitions = consumer.partitionsFor(topic).stream().map(p -> new TopicPartition(topic, p.partition())).toList();
                consumer.assign(partitions);
                consumer.seekToBeginning(partitions);
                long left = consumer.endOffsets(partitions).values().stream().mapToLong(end -> end).sum(), hits = 0;
                while (left > 0) {
                    for (var record : consumer.poll(Duration.ofSeconds(1))) {
                        left--;
                        hits += new String(record.value(), StandardCharsets.ISO_8859_1).contains(arguments[1]) ? 1 : 0;
                    }
                }
                System.out.println(hits);
            }
        }
    }
}
