import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.FileReader;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.HttpURLConnection;
import java.net.URI;
import java.time.Duration;
import java.util.List;
import java.util.Properties;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;
import org.apache.kafka.common.serialization.Serdes;
import org.apache.kafka.streams.KafkaStreams;
import org.apache.kafka.streams.StreamsBuilder;
import org.apache.kafka.streams.kstream.Consumed;
import org.apache.kafka.streams.kstream.Produced;

/** The relays' peers. Each line of input starts a job, and the next line stops it. */
public class Relay {
    static final ObjectMapper JSON = new ObjectMapper();
    static volatile boolean running;

    public static void main(String[] arguments) throws Exception {
        var input = new java.util.Scanner(System.in);
        while (input.hasNextLine()) {
            var settings = new Properties();
            settings.load(new FileReader(arguments[0]));
            settings.remove("group.id");
            settings.put("receive.buffer.bytes", "-1");
            var job = input.nextLine().split(" ");
            running = true;
            try (var work = job[0].equals("push") ? push(settings, job[1]) : forward(settings, job[0], job[1], job[2])) {
                input.nextLine();
                running = false;
            }
            System.out.println();
        }
    }

    /** Exactly-once Kafka Streams. The value is parsed once, whatever the number of routes. */
    static AutoCloseable forward(Properties settings, String rule, String group, String threads) {
        settings.put("application.id", group);
        settings.put("processing.guarantee", "exactly_once_v2");
        settings.put("num.stream.threads", threads);
        settings.put("commit.interval.ms", "400");
        settings.put("max.poll.records", "5000");
        settings.put("buffered.records.per.partition", "10000");
        settings.put("producer.batch.size", "262144");
        settings.put("producer.linger.ms", "20");
        settings.put("producer.compression.type", "lz4");
        var builder = new StreamsBuilder();
        var bytes = Serdes.ByteArray();
        var destination = new ThreadLocal<String>();
        builder.stream("seller.in", Consumed.with(bytes, bytes))
            .filter((key, value) -> {
                destination.set(route(rule, value));
                return destination.get() != null;
            })
            .to((key, value, context) -> destination.get(), Produced.with(bytes, bytes));
        var streams = new KafkaStreams(builder.build(), settings);
        streams.start();
        return streams;
    }

    static String route(String rule, byte[] value) {
        JsonNode record;
        try {
            record = JSON.readTree(value);
        } catch (IOException error) {
            throw new UncheckedIOException(error);
        }
        var shop = record.path("shop").asText();
        return switch (rule) {
            case "equals" -> record.path("channel").asText().equals("app") ? "seller.out0" : null;
            case "like" -> record.path("customer").asText().contains("x") ? "seller.out0" : null;
            case "nested" -> {
                for (var line : record.path("lines")) if (line.path("quantity").asInt() == 3) yield "seller.out0";
                yield null;
            }
            default -> shop.length() == 2 ? "seller.out" + shop.charAt(1) : null;
        };
    }

    /** A blocking thread for each partition, on kept-alive connections. It signs and commits nothing. */
    static AutoCloseable push(Properties settings, String url) {
        System.setProperty("http.maxConnections", "20");
        var threads = java.util.stream.IntStream.range(0, 6).mapToObj(number -> new Thread(() -> {
            try (var consumer = new KafkaConsumer<>(settings, new ByteArrayDeserializer(), new ByteArrayDeserializer())) {
                consumer.assign(List.of(new TopicPartition("seller.in", number)));
                consumer.seekToBeginning(consumer.assignment());
                var address = URI.create(url).toURL();
                while (running) {
                    for (var record : consumer.poll(Duration.ofMillis(100))) {
                        if (!running) break;
                        var request = (HttpURLConnection) address.openConnection();
                        request.setDoOutput(true);
                        request.getOutputStream().write(record.value());
                        request.getInputStream().close();
                    }
                }
            } catch (IOException error) {
                throw new UncheckedIOException(error);
            }
        })).toList();
        threads.forEach(Thread::start);
        return () -> {
            for (var thread : threads) thread.join();
        };
    }
}
