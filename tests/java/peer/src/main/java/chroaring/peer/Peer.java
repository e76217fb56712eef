package chroaring.peer;

import java.io.BufferedInputStream;
import java.io.BufferedOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.File;
import java.io.IOException;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/**
 * The Java side of the tests. Stdin and stdout carry records: a length, then bytes.
 *
 * <pre>
 * write SEED COUNT   out: a format's name, a blob and its members, for each random bitmap
 * read               in: a format's name and a blob; out: its members
 * bench JOB FORMAT   in: blobs; out: nanoseconds for the best pass, then each result
 * art                in: art64 blobs; out: for each, its members and its blob after some edits
 * states             in: members; out: the UInt64 state that ClickHouseBitmap writes
 * old COMMAND...     art or states, on RoaringBitmap 0.9.0 and ClickHouseBitmap 0.4.0
 * </pre>
 */
public final class Peer {
  private Peer() {}

  public static void main(String[] args) throws Exception {
    if (args[0].equals("old")) {
      runOnOldReleases(Arrays.copyOfRange(args, 1, args.length));
      return;
    }
    List<byte[]> input = readRecords();
    List<byte[]> output =
        switch (args[0]) {
          case "write" -> new RandomBitmaps(Long.parseLong(args[1])).write(Integer.parseInt(args[2]));
          case "read" -> read(input);
          case "bench" -> Bench.run(args[1], args[2], input);
          case "art" -> ArtUser.use(input);
          case "states" -> States.write(input);
          default -> throw new IllegalArgumentException(args[0]);
        };
    try (DataOutputStream out = new DataOutputStream(new BufferedOutputStream(System.out, 1 << 20))) {
      for (byte[] record : output) {
        out.writeInt(record.length);
        out.write(record);
      }
    }
  }

  private static void runOnOldReleases(String[] args) throws Exception {
    URL classes = Peer.class.getProtectionDomain().getCodeSource().getLocation();
    List<URL> path = new ArrayList<>(List.of(classes));
    for (File jar : new File(new File(classes.toURI()).getParentFile(), "old").listFiles()) {
      path.add(jar.toURI().toURL());
    }
    try (URLClassLoader loader = new URLClassLoader(path.toArray(URL[]::new), ClassLoader.getPlatformClassLoader())) {
      loader.loadClass(Peer.class.getName()).getMethod("main", String[].class).invoke(null, (Object) args);
    }
  }

  private static List<byte[]> readRecords() throws IOException {
    DataInputStream in = new DataInputStream(new BufferedInputStream(System.in, 1 << 20));
    List<byte[]> records = new ArrayList<>();
    for (byte[] length; (length = in.readNBytes(4)).length > 0; ) {
      records.add(in.readNBytes(ByteBuffer.wrap(length).getInt()));
    }
    return records;
  }

  private static List<byte[]> read(List<byte[]> input) throws IOException {
    List<byte[]> output = new ArrayList<>();
    for (int i = 0; i < input.size(); i += 2) {
      output.add(pack(Codecs.members(new String(input.get(i), StandardCharsets.UTF_8), input.get(i + 1))));
    }
    return output;
  }

  /** Packs members in unsigned order. */
  static byte[] pack(long[] members) {
    ByteBuffer buffer = ByteBuffer.allocate(8 * members.length);
    Arrays.stream(members).map(m -> m ^ Long.MIN_VALUE).sorted().forEach(m -> buffer.putLong(m ^ Long.MIN_VALUE));
    return buffer.array();
  }
}
