package chroaring.hive;

import java.util.StringJoiner;
import org.apache.hadoop.hive.ql.exec.Description;
import org.apache.hadoop.hive.ql.exec.UDFArgumentException;
import org.apache.hadoop.hive.ql.metadata.HiveException;
import org.apache.hadoop.hive.ql.udf.generic.GenericUDF;
import org.apache.hadoop.hive.serde2.objectinspector.ObjectInspector;
import org.apache.hadoop.hive.serde2.objectinspector.primitive.BinaryObjectInspector;
import org.apache.hadoop.hive.serde2.objectinspector.primitive.PrimitiveObjectInspectorFactory;

@Description(name = "rbm_bitmap_to_str", value = "_FUNC_(bitmap) - its members, separated by commas")
public class BitmapToString extends GenericUDF {
  private transient BinaryObjectInspector input;

  @Override
  public ObjectInspector initialize(ObjectInspector[] arguments) throws UDFArgumentException {
    if (arguments.length != 1 || !(arguments[0] instanceof BinaryObjectInspector)) {
      throw new UDFArgumentException("expected one BINARY argument");
    }
    input = (BinaryObjectInspector) arguments[0];
    return PrimitiveObjectInspectorFactory.javaStringObjectInspector;
  }

  @Override
  public Object evaluate(DeferredObject[] arguments) throws HiveException {
    Object blob = arguments[0].get();
    if (blob == null) {
      return null;
    }
    StringJoiner members = new StringJoiner(",");
    Bitmaps.fromBytes(input.getPrimitiveJavaObject(blob)).forEach(member -> members.add(Long.toString(member)));
    return members.toString();
  }

  @Override
  public String getDisplayString(String[] arguments) {
    return getStandardDisplayString("rbm_bitmap_to_str", arguments);
  }
}
