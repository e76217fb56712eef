package chroaring.spark;

import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.io.PrintStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;

/**
 * Spark SQL with Hive support, in local mode, with its warehouse in the folder given. For each line
 * of stdin it prints the rows, each after "row ", and then "done" or "failed" and the reason.
 */
public final class Shell {
  private Shell() {}

  public static void main(String[] args) throws Exception {
    PrintStream out = new PrintStream(System.out, true, StandardCharsets.UTF_8);
    System.setOut(System.err);
    try (SparkSession spark = start(Path.of(args[0]))) {
      BufferedReader in = new BufferedReader(new InputStreamReader(System.in, StandardCharsets.UTF_8));
      for (String sql; (sql = in.readLine()) != null; ) {
        try {
          for (Row row : spark.sql(sql).collectAsList()) {
            out.println("row " + row.mkString(" "));
          }
          out.println("done");
        } catch (Exception e) {
          out.println("failed " + e.toString().replace('\n', ' '));
        }
      }
    }
  }

  private static SparkSession start(Path warehouse) {
    return SparkSession.builder()
        .master("local[2]")
        .config("spark.driver.host", "127.0.0.1")
        .config("spark.driver.bindAddress", "127.0.0.1")
        .config("spark.ui.enabled", false)
        .config("spark.log.level", "ERROR")
        .config("spark.sql.shuffle.partitions", 2)
        .config("spark.sql.warehouse.dir", warehouse.toString())
        .config("spark.hadoop.hive.exec.scratchdir", Path.of("scratch").toAbsolutePath().toString())
        .config("hive.exec.dynamic.partition.mode", "nonstrict")
        .enableHiveSupport()
        .getOrCreate();
  }
}
