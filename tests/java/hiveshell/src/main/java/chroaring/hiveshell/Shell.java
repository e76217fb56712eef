package chroaring.hiveshell;

import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.io.PrintStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.apache.hadoop.hive.conf.HiveConf;
import org.apache.hadoop.hive.ql.Driver;
import org.apache.hadoop.hive.ql.processors.CommandProcessorResponse;
import org.apache.hadoop.hive.ql.processors.SetProcessor;
import org.apache.hadoop.hive.ql.session.SessionState;

/**
 * Hive in one JVM, with its warehouse in the folder given. It speaks as chroaring.spark.Shell does,
 * and opens no port: the metastore is embedded and MapReduce is local.
 */
public final class Shell {
  private Shell() {}

  public static void main(String[] args) throws Exception {
    PrintStream out = new PrintStream(System.out, true, StandardCharsets.UTF_8);
    System.setOut(System.err);
    HiveConf conf = configure(args[0]);
    SessionState.start(conf);
    BufferedReader in = new BufferedReader(new InputStreamReader(System.in, StandardCharsets.UTF_8));
    for (String sql; (sql = in.readLine()) != null; ) {
      try {
        for (String row : run(conf, sql)) {
          out.println("row " + row.replace('\t', ' ').replace("\n", "\\n"));
        }
        out.println("done");
      } catch (Exception e) {
        out.println("failed " + e.toString().replace('\n', ' '));
      }
    }
  }

  private static List<String> run(HiveConf conf, String sql) throws Exception {
    if (sql.startsWith("SET ")) {
      check(new SetProcessor().run(sql.substring("SET ".length())));
      return List.of();
    }
    Driver driver = new Driver(conf);
    try {
      check(driver.run(sql));
      List<String> rows = new ArrayList<>();
      for (List<String> batch = new ArrayList<>(); driver.getResults(batch); batch.clear()) {
        rows.addAll(batch);
      }
      return rows;
    } finally {
      driver.close();
    }
  }

  private static void check(CommandProcessorResponse response) {
    if (response.getResponseCode() != 0) {
      throw new IllegalStateException(response.getErrorMessage());
    }
  }

  private static HiveConf configure(String warehouse) {
    HiveConf conf = new HiveConf();
    conf.set("hive.metastore.warehouse.dir", warehouse);
    conf.set("datanucleus.schema.autoCreateAll", "true");
    conf.set("hive.metastore.schema.verification", "false");
    conf.set("hive.cbo.enable", "false");
    conf.set("hive.fetch.task.conversion", "more");
    conf.set("hive.exec.dynamic.partition.mode", "nonstrict");
    conf.set("hive.stats.autogather", "false");
    conf.set("hive.exec.counters.pull.interval", "20");
    conf.set("mapreduce.framework.name", "local");
    conf.set("mapreduce.task.io.sort.mb", "8");
    for (String folder : List.of("hive.exec.scratchdir", "hive.exec.local.scratchdir", "hive.downloaded.resources.dir",
        "hive.querylog.location", "hadoop.tmp.dir", "mapreduce.jobtracker.staging.root.dir")) {
      conf.set(folder, Path.of(folder).toAbsolutePath().toString());
    }
    return conf;
  }
}
