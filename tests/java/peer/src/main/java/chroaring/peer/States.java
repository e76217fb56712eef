package chroaring.peer;

import com.clickhouse.data.value.ClickHouseBitmap;
import java.nio.ByteBuffer;
import java.util.List;

/** Writes states as a job with the JDBC driver would. */
final class States {
  private States() {}

  static List<byte[]> write(List<byte[]> sets) {
    return sets.stream().map(States::write).toList();
  }

  private static byte[] write(byte[] packed) {
    long[] members = new long[packed.length / 8];
    ByteBuffer.wrap(packed).asLongBuffer().get(members);
    return ClickHouseBitmap.wrap(members).toBytes();
  }
}
