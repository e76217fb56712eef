package chroaring.hive;

import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.ObjectInputStream;
import java.io.ObjectOutputStream;
import org.apache.hadoop.hive.ql.metadata.HiveException;
import org.roaringbitmap.longlong.Roaring64NavigableMap;

/** Turns bitmaps into BINARY values and back, in the format that chroaring calls legacy64. */
final class Bitmaps {
  private Bitmaps() {}

  static byte[] toBytes(Roaring64NavigableMap bitmap, boolean objectStream) throws HiveException {
    bitmap.runOptimize();
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    try {
      if (objectStream) {
        try (ObjectOutputStream out = new ObjectOutputStream(bytes)) {
          bitmap.serialize(out);
        }
      } else {
        bitmap.serialize(new DataOutputStream(bytes));
      }
    } catch (IOException e) {
      throw new HiveException(e);
    }
    return bytes.toByteArray();
  }

  /** Reads either form that toBytes writes. It never deserializes an object. */
  static Roaring64NavigableMap fromBytes(byte[] blob) throws HiveException {
    Roaring64NavigableMap bitmap = new Roaring64NavigableMap();
    try {
      InputStream in = new ByteArrayInputStream(blob);
      if (blob.length > 0 && blob[0] == (byte) 0xac) {
        in = new ObjectInputStream(in);
      }
      bitmap.deserialize(new DataInputStream(in));
      // Without this, a portable64 blob would pass for an empty set.
      if (in.read() >= 0) {
        throw new IOException("bytes follow the bitmap");
      }
    } catch (IOException e) {
      throw new HiveException("not a legacy64 bitmap", e);
    }
    return bitmap;
  }
}
