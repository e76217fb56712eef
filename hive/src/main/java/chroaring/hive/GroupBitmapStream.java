package chroaring.hive;

import org.apache.hadoop.hive.ql.exec.Description;
import org.apache.hadoop.hive.ql.metadata.HiveException;
import org.apache.hadoop.hive.ql.udf.generic.GenericUDAFEvaluator;

@Description(name = "rbm_group_bitmap_stream", value = "_FUNC_(id) - rbm_group_bitmap, written through an ObjectOutputStream")
public class GroupBitmapStream extends GroupBitmap {
  @Override
  GenericUDAFEvaluator newEvaluator() {
    return new StreamEvaluator();
  }

  @SuppressWarnings("deprecation")
  public static class StreamEvaluator extends Evaluator {
    @Override
    public Object terminate(AggregationBuffer buffer) throws HiveException {
      return Bitmaps.toBytes(((Buffer) buffer).bitmap, true);
    }
  }
}
