package chroaring.hive;

import org.apache.hadoop.hive.ql.exec.Description;
import org.apache.hadoop.hive.ql.exec.UDFArgumentException;
import org.apache.hadoop.hive.ql.metadata.HiveException;
import org.apache.hadoop.hive.ql.parse.SemanticException;
import org.apache.hadoop.hive.ql.udf.generic.AbstractGenericUDAFResolver;
import org.apache.hadoop.hive.ql.udf.generic.GenericUDAFEvaluator;
import org.apache.hadoop.hive.serde2.objectinspector.ObjectInspector;
import org.apache.hadoop.hive.serde2.objectinspector.PrimitiveObjectInspector;
import org.apache.hadoop.hive.serde2.objectinspector.primitive.BinaryObjectInspector;
import org.apache.hadoop.hive.serde2.objectinspector.primitive.PrimitiveObjectInspectorFactory;
import org.apache.hadoop.hive.serde2.objectinspector.primitive.PrimitiveObjectInspectorUtils;
import org.apache.hadoop.hive.serde2.typeinfo.TypeInfo;
import org.roaringbitmap.longlong.Roaring64NavigableMap;

@Description(name = "rbm_group_bitmap", value = "_FUNC_(id) - the bitmap of a group's IDs, without NULLs")
public class GroupBitmap extends AbstractGenericUDAFResolver {
  @Override
  public GenericUDAFEvaluator getEvaluator(TypeInfo[] types) throws SemanticException {
    if (types.length != 1 || !types[0].getTypeName().matches("(big|small|tiny)?int")) {
      throw new UDFArgumentException("expected one integer argument");
    }
    return newEvaluator();
  }

  GenericUDAFEvaluator newEvaluator() {
    return new Evaluator();
  }

  /** Hive creates evaluators by reflection, so this is public. */
  @SuppressWarnings("deprecation") // AggregationBuffer is in the signatures that Hive calls
  public static class Evaluator extends GenericUDAFEvaluator {
    private transient PrimitiveObjectInspector input;

    static final class Buffer extends AbstractAggregationBuffer {
      Roaring64NavigableMap bitmap = new Roaring64NavigableMap();
    }

    @Override
    public ObjectInspector init(Mode mode, ObjectInspector[] arguments) throws HiveException {
      super.init(mode, arguments);
      input = (PrimitiveObjectInspector) arguments[0];
      return PrimitiveObjectInspectorFactory.javaByteArrayObjectInspector;
    }

    @Override
    public AggregationBuffer getNewAggregationBuffer() {
      return new Buffer();
    }

    @Override
    public void reset(AggregationBuffer buffer) {
      ((Buffer) buffer).bitmap = new Roaring64NavigableMap();
    }

    @Override
    public void iterate(AggregationBuffer buffer, Object[] arguments) {
      if (arguments[0] != null) {
        ((Buffer) buffer).bitmap.addLong(PrimitiveObjectInspectorUtils.getLong(arguments[0], input));
      }
    }

    @Override
    public Object terminatePartial(AggregationBuffer buffer) throws HiveException {
      return Bitmaps.toBytes(((Buffer) buffer).bitmap, false);
    }

    @Override
    public void merge(AggregationBuffer buffer, Object partial) throws HiveException {
      if (partial != null) {
        ((Buffer) buffer).bitmap.or(Bitmaps.fromBytes(((BinaryObjectInspector) input).getPrimitiveJavaObject(partial)));
      }
    }

    @Override
    public Object terminate(AggregationBuffer buffer) throws HiveException {
      return terminatePartial(buffer);
    }
  }
}
