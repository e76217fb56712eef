CREATE TEMPORARY FUNCTION rbm_group_bitmap AS 'chroaring.hive.GroupBitmap'
CREATE TEMPORARY VIEW tags AS SELECT /*+ REPARTITION(1) */ tag, rbm_group_bitmap(CAST(uid AS BIGINT)) AS users, dt FROM VALUES ('a', 1, '1'), ('a', 4294967301, '1'), ('gone', 9, '1'), ('b', 2, '2') AS events (tag, uid, dt) GROUP BY tag, dt
SET spark.sql.session.timeZone = Asia/Shanghai
CREATE TEMPORARY VIEW morning AS SELECT tag, timestamp'2027-01-01 08:30:00' AS seen, users FROM tags WHERE tag = 'a'
CREATE TEMPORARY VIEW forever AS SELECT tag, timestamp'9999-12-31 23:59:59' AS seen, users FROM tags WHERE tag = 'a'
CREATE TABLE morning_parquet USING parquet AS SELECT * FROM morning
CREATE TABLE morning_orc USING orc AS SELECT * FROM morning
CREATE TABLE forever_parquet USING parquet AS SELECT * FROM forever
CREATE TABLE forever_orc USING orc AS SELECT * FROM forever
CREATE TABLE morning_text STORED AS TEXTFILE AS SELECT * FROM morning
CREATE TABLE delta_rewritten USING delta PARTITIONED BY (dt) AS SELECT * FROM tags
CREATE TABLE delta_vectors USING delta PARTITIONED BY (dt) TBLPROPERTIES ('delta.enableDeletionVectors' = 'true') AS SELECT * FROM tags
CREATE TABLE lake.iceberg_rewritten USING iceberg PARTITIONED BY (dt) AS SELECT * FROM tags
CREATE TABLE lake.iceberg_positions USING iceberg PARTITIONED BY (dt) TBLPROPERTIES ('write.delete.mode' = 'merge-on-read') AS SELECT * FROM tags
CREATE TABLE lake.iceberg_vectors USING iceberg PARTITIONED BY (dt) TBLPROPERTIES ('write.delete.mode' = 'merge-on-read', 'format-version' = '3') AS SELECT * FROM tags
DELETE FROM delta_rewritten WHERE tag = 'gone'
SELECT dt, tag FROM delta_rewritten ORDER BY dt
DELETE FROM delta_vectors WHERE tag = 'gone'
SELECT dt, tag FROM delta_vectors ORDER BY dt
DELETE FROM lake.iceberg_rewritten WHERE tag = 'gone'
SELECT dt, tag FROM lake.iceberg_rewritten ORDER BY dt
DELETE FROM lake.iceberg_positions WHERE tag = 'gone'
SELECT dt, tag FROM lake.iceberg_positions ORDER BY dt
DELETE FROM lake.iceberg_vectors WHERE tag = 'gone'
SELECT dt, tag FROM lake.iceberg_vectors ORDER BY dt
