package chroaring.peer;

import java.io.ByteArrayInputStream;
import java.io.DataInputStream;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.roaringbitmap.longlong.Roaring64Bitmap;

/** Lists, searches and edits a Roaring64Bitmap. Listing alone does not read a tree's inner nodes. */
final class ArtUser {
  private static final int EDITED_MEMBERS = 20;

  private ArtUser() {}

  static List<byte[]> use(List<byte[]> blobs) throws IOException {
    List<byte[]> output = new ArrayList<>();
    for (byte[] blob : blobs) {
      Roaring64Bitmap bitmap = new Roaring64Bitmap();
      DataInputStream in = new DataInputStream(new ByteArrayInputStream(blob));
      bitmap.deserialize(in);
      if (in.available() > 0) {
        throw new IOException(in.available() + " bytes were not read");
      }
      long[] members = bitmap.toArray();
      for (long member : members) {
        if (!bitmap.contains(member)) {
          throw new IOException("a search does not find " + Long.toUnsignedString(member));
        }
      }
      // A neighbour in each byte of the key makes every level of the tree grow.
      for (int i = 0; i < Math.min(members.length, EDITED_MEMBERS); i++) {
        for (int bit = 16; bit < 64; bit += 8) {
          bitmap.addLong(members[i] ^ 1L << bit);
        }
      }
      output.add(Peer.pack(members));
      output.add(Codecs.plain(0, bitmap::serialize));
    }
    return output;
  }
}
