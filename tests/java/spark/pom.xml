<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>chroaring</groupId>
    <artifactId>java</artifactId>
    <version>1</version>
  </parent>
  <artifactId>spark</artifactId>

  <dependencies>
    <dependency>
      <groupId>chroaring</groupId>
      <artifactId>chroaring-hive</artifactId>
      <version>1</version>
    </dependency>
    <dependency>
      <groupId>org.apache.spark</groupId>
      <artifactId>spark-sql_2.12</artifactId>
      <version>3.5.10</version>
    </dependency>
    <dependency>
      <groupId>org.apache.spark</groupId>
      <artifactId>spark-hive_2.12</artifactId>
      <version>3.5.10</version>
    </dependency>
  </dependencies>
</project>
