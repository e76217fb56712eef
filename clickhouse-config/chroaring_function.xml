<!--
  chroaring's SQL functions. Put this file beside the server's config.xml, and
  the chroaring binary in its user_scripts folder.

  Before ClickHouse 24.8, change the type of each argument named bitmap
  from Dynamic to Nullable(String).

  If you pipe a command's output through another program, remove its lend-pages flag.

  A pool_size of 0 means no limit. Under a limit, each query that runs out of
  memory while it starts a worker takes a place in the pool for good.

  Revision 2
-->
<functions>
    <function>
        <name>bitmapFromRoaring</name>
        <argument><name>blob</name><type>Nullable(String)</type></argument>
        <return_type>AggregateFunction(groupBitmap, UInt64)</return_type>
        <command>chroaring udf bitmapFromRoaring --max-blob-size=4294967296 --lend-pages</command>
        <type>executable_pool</type>
        <format>RowBinaryWithNamesAndTypes</format>
        <send_chunk_header>1</send_chunk_header>
        <stderr_reaction>throw</stderr_reaction>
        <deterministic>1</deterministic>
        <pool_size>0</pool_size>
        <command_read_timeout>120000</command_read_timeout>
        <command_write_timeout>120000</command_write_timeout>
        <max_command_execution_time>120</max_command_execution_time>
    </function>
    <function>
        <name>bitmapFromRoaringFormat</name>
        <argument><name>blob</name><type>Nullable(String)</type></argument>
        <argument><name>format</name><type>String</type></argument>
        <return_type>AggregateFunction(groupBitmap, UInt64)</return_type>
        <command>chroaring udf bitmapFromRoaringFormat --max-blob-size=4294967296 --lend-pages</command>
        <type>executable_pool</type>
        <format>RowBinaryWithNamesAndTypes</format>
        <send_chunk_header>1</send_chunk_header>
        <stderr_reaction>throw</stderr_reaction>
        <deterministic>1</deterministic>
        <pool_size>0</pool_size>
        <command_read_timeout>120000</command_read_timeout>
        <command_write_timeout>120000</command_write_timeout>
        <max_command_execution_time>120</max_command_execution_time>
    </function>
    <function>
        <name>bitmapFromRoaringUInt64</name>
        <argument><name>blob</name><type>Nullable(String)</type></argument>
        <return_type>AggregateFunction(groupBitmap, UInt64)</return_type>
        <command>chroaring udf bitmapFromRoaringUInt64 --max-blob-size=4294967296 --lend-pages</command>
        <type>executable_pool</type>
        <format>RowBinaryWithNamesAndTypes</format>
        <send_chunk_header>1</send_chunk_header>
        <stderr_reaction>throw</stderr_reaction>
        <deterministic>1</deterministic>
        <pool_size>0</pool_size>
        <command_read_timeout>120000</command_read_timeout>
        <command_write_timeout>120000</command_write_timeout>
        <max_command_execution_time>120</max_command_execution_time>
    </function>
    <function>
        <name>bitmapFromRoaringFormatUInt64</name>
        <argument><name>blob</name><type>Nullable(String)</type></argument>
        <argument><name>format</name><type>String</type></argument>
        <return_type>AggregateFunction(groupBitmap, UInt64)</return_type>
        <command>chroaring udf bitmapFromRoaringFormatUInt64 --max-blob-size=4294967296 --lend-pages</command>
        <type>executable_pool</type>
        <format>RowBinaryWithNamesAndTypes</format>
        <send_chunk_header>1</send_chunk_header>
        <stderr_reaction>throw</stderr_reaction>
        <deterministic>1</deterministic>
        <pool_size>0</pool_size>
        <command_read_timeout>120000</command_read_timeout>
        <command_write_timeout>120000</command_write_timeout>
        <max_command_execution_time>120</max_command_execution_time>
    </function>
    <function>
        <name>bitmapFromRoaringUInt32</name>
        <argument><name>blob</name><type>Nullable(String)</type></argument>
        <return_type>AggregateFunction(groupBitmap, UInt32)</return_type>
        <command>chroaring udf bitmapFromRoaringUInt32 --max-blob-size=4294967296 --lend-pages</command>
        <type>executable_pool</type>
        <format>RowBinaryWithNamesAndTypes</format>
        <send_chunk_header>1</send_chunk_header>
        <stderr_reaction>throw</stderr_reaction>
        <deterministic>1</deterministic>
        <pool_size>0</pool_size>
        <command_read_timeout>120000</command_read_timeout>
        <command_write_timeout>120000</command_write_timeout>
        <max_command_execution_time>120</max_command_execution_time>
    </function>
    <function>
        <name>bitmapFromRoaringFormatUInt32</name>
        <argument><name>blob</name><type>Nullable(String)</type></argument>
        <argument><name>format</name><type>String</type></argument>
        <return_type>AggregateFunction(groupBitmap, UInt32)</return_type>
        <command>chroaring udf bitmapFromRoaringFormatUInt32 --max-blob-size=4294967296 --lend-pages</command>
        <type>executable_pool</type>
        <format>RowBinaryWithNamesAndTypes</format>
        <send_chunk_header>1</send_chunk_header>
        <stderr_reaction>throw</stderr_reaction>
        <deterministic>1</deterministic>
        <pool_size>0</pool_size>
        <command_read_timeout>120000</command_read_timeout>
        <command_write_timeout>120000</command_write_timeout>
        <max_command_execution_time>120</max_command_execution_time>
    </function>
    <function>
        <name>bitmapFromRoaringUInt16</name>
        <argument><name>blob</name><type>Nullable(String)</type></argument>
        <return_type>AggregateFunction(groupBitmap, UInt16)</return_type>
        <command>chroaring udf bitmapFromRoaringUInt16 --max-blob-size=4294967296 --lend-pages</command>
        <type>executable_pool</type>
        <format>RowBinaryWithNamesAndTypes</format>
        <send_chunk_header>1</send_chunk_header>
        <stderr_reaction>throw</stderr_reaction>
        <deterministic>1</deterministic>
        <pool_size>0</pool_size>
        <command_read_timeout>120000</command_read_timeout>
        <command_write_timeout>120000</command_write_timeout>
        <max_command_execution_time>120</max_command_execution_time>
    </function>
    <function>
        <name>bitmapFromRoaringFormatUInt16</name>
        <argument><name>blob</name><type>Nullable(String)</type></argument>
        <argument><name>format</name><type>String</type></argument>
        <return_type>AggregateFunction(groupBitmap, UInt16)</return_type>
        <command>chroaring udf bitmapFromRoaringFormatUInt16 --max-blob-size=4294967296 --lend-pages</command>
        <type>executable_pool</type>
        <format>RowBinaryWithNamesAndTypes</format>
        <send_chunk_header>1</send_chunk_header>
        <stderr_reaction>throw</stderr_reaction>
        <deterministic>1</deterministic>
        <pool_size>0</pool_size>
        <command_read_timeout>120000</command_read_timeout>
        <command_write_timeout>120000</command_write_timeout>
        <max_command_execution_time>120</max_command_execution_time>
    </function>
    <function>
        <name>bitmapFromRoaringUInt8</name>
        <argument><name>blob</name><type>Nullable(String)</type></argument>
        <return_type>AggregateFunction(groupBitmap, UInt8)</return_type>
        <command>chroaring udf bitmapFromRoaringUInt8 --max-blob-size=4294967296 --lend-pages</command>
        <type>executable_pool</type>
        <format>RowBinaryWithNamesAndTypes</format>
        <send_chunk_header>1</send_chunk_header>
        <stderr_reaction>throw</stderr_reaction>
        <deterministic>1</deterministic>
        <pool_size>0</pool_size>
        <command_read_timeout>120000</command_read_timeout>
        <command_write_timeout>120000</command_write_timeout>
        <max_command_execution_time>120</max_command_execution_time>
    </function>
    <function>
        <name>bitmapFromRoaringFormatUInt8</name>
        <argument><name>blob</name><type>Nullable(String)</type></argument>
        <argument><name>format</name><type>String</type></argument>
        <return_type>AggregateFunction(groupBitmap, UInt8)</return_type>
        <command>chroaring udf bitmapFromRoaringFormatUInt8 --max-blob-size=4294967296 --lend-pages</command>
        <type>executable_pool</type>
        <format>RowBinaryWithNamesAndTypes</format>
        <send_chunk_header>1</send_chunk_header>
        <stderr_reaction>throw</stderr_reaction>
        <deterministic>1</deterministic>
        <pool_size>0</pool_size>
        <command_read_timeout>120000</command_read_timeout>
        <command_write_timeout>120000</command_write_timeout>
        <max_command_execution_time>120</max_command_execution_time>
    </function>
    <function>
        <name>bitmapFromRoaringInt64</name>
        <argument><name>blob</name><type>Nullable(String)</type></argument>
        <return_type>AggregateFunction(groupBitmap, Int64)</return_type>
        <command>chroaring udf bitmapFromRoaringInt64 --max-blob-size=4294967296 --lend-pages</command>
        <type>executable_pool</type>
        <format>RowBinaryWithNamesAndTypes</format>
        <send_chunk_header>1</send_chunk_header>
        <stderr_reaction>throw</stderr_reaction>
        <deterministic>1</deterministic>
        <pool_size>0</pool_size>
        <command_read_timeout>120000</command_read_timeout>
        <command_write_timeout>120000</command_write_timeout>
        <max_command_execution_time>120</max_command_execution_time>
    </function>
    <function>
        <name>bitmapFromRoaringFormatInt64</name>
        <argument><name>blob</name><type>Nullable(String)</type></argument>
        <argument><name>format</name><type>String</type></argument>
        <return_type>AggregateFunction(groupBitmap, Int64)</return_type>
        <command>chroaring udf bitmapFromRoaringFormatInt64 --max-blob-size=4294967296 --lend-pages</command>
        <type>executable_pool</type>
        <format>RowBinaryWithNamesAndTypes</format>
        <send_chunk_header>1</send_chunk_header>
        <stderr_reaction>throw</stderr_reaction>
        <deterministic>1</deterministic>
        <pool_size>0</pool_size>
        <command_read_timeout>120000</command_read_timeout>
        <command_write_timeout>120000</command_write_timeout>
        <max_command_execution_time>120</max_command_execution_time>
    </function>
    <function>
        <name>bitmapFromRoaringInt32</name>
        <argument><name>blob</name><type>Nullable(String)</type></argument>
        <return_type>AggregateFunction(groupBitmap, Int32)</return_type>
        <command>chroaring udf bitmapFromRoaringInt32 --max-blob-size=4294967296 --lend-pages</command>
        <type>executable_pool</type>
        <format>RowBinaryWithNamesAndTypes</format>
        <send_chunk_header>1</send_chunk_header>
        <stderr_reaction>throw</stderr_reaction>
        <deterministic>1</deterministic>
        <pool_size>0</pool_size>
        <command_read_timeout>120000</command_read_timeout>
        <command_write_timeout>120000</command_write_timeout>
        <max_command_execution_time>120</max_command_execution_time>
    </function>
    <function>
        <name>bitmapFromRoaringFormatInt32</name>
        <argument><name>blob</name><type>Nullable(String)</type></argument>
        <argument><name>format</name><type>String</type></argument>
        <return_type>AggregateFunction(groupBitmap, Int32)</return_type>
        <command>chroaring udf bitmapFromRoaringFormatInt32 --max-blob-size=4294967296 --lend-pages</command>
        <type>executable_pool</type>
        <format>RowBinaryWithNamesAndTypes</format>
        <send_chunk_header>1</send_chunk_header>
        <stderr_reaction>throw</stderr_reaction>
        <deterministic>1</deterministic>
        <pool_size>0</pool_size>
        <command_read_timeout>120000</command_read_timeout>
        <command_write_timeout>120000</command_write_timeout>
        <max_command_execution_time>120</max_command_execution_time>
    </function>
    <function>
        <name>bitmapFromRoaringInt16</name>
        <argument><name>blob</name><type>Nullable(String)</type></argument>
        <return_type>AggregateFunction(groupBitmap, Int16)</return_type>
        <command>chroaring udf bitmapFromRoaringInt16 --max-blob-size=4294967296 --lend-pages</command>
        <type>executable_pool</type>
        <format>RowBinaryWithNamesAndTypes</format>
        <send_chunk_header>1</send_chunk_header>
        <stderr_reaction>throw</stderr_reaction>
        <deterministic>1</deterministic>
        <pool_size>0</pool_size>
        <command_read_timeout>120000</command_read_timeout>
        <command_write_timeout>120000</command_write_timeout>
        <max_command_execution_time>120</max_command_execution_time>
    </function>
    <function>
        <name>bitmapFromRoaringFormatInt16</name>
        <argument><name>blob</name><type>Nullable(String)</type></argument>
        <argument><name>format</name><type>String</type></argument>
        <return_type>AggregateFunction(groupBitmap, Int16)</return_type>
        <command>chroaring udf bitmapFromRoaringFormatInt16 --max-blob-size=4294967296 --lend-pages</command>
        <type>executable_pool</type>
        <format>RowBinaryWithNamesAndTypes</format>
        <send_chunk_header>1</send_chunk_header>
        <stderr_reaction>throw</stderr_reaction>
        <deterministic>1</deterministic>
        <pool_size>0</pool_size>
        <command_read_timeout>120000</command_read_timeout>
        <command_write_timeout>120000</command_write_timeout>
        <max_command_execution_time>120</max_command_execution_time>
    </function>
    <function>
        <name>bitmapFromRoaringInt8</name>
        <argument><name>blob</name><type>Nullable(String)</type></argument>
        <return_type>AggregateFunction(groupBitmap, Int8)</return_type>
        <command>chroaring udf bitmapFromRoaringInt8 --max-blob-size=4294967296 --lend-pages</command>
        <type>executable_pool</type>
        <format>RowBinaryWithNamesAndTypes</format>
        <send_chunk_header>1</send_chunk_header>
        <stderr_reaction>throw</stderr_reaction>
        <deterministic>1</deterministic>
        <pool_size>0</pool_size>
        <command_read_timeout>120000</command_read_timeout>
        <command_write_timeout>120000</command_write_timeout>
        <max_command_execution_time>120</max_command_execution_time>
    </function>
    <function>
        <name>bitmapFromRoaringFormatInt8</name>
        <argument><name>blob</name><type>Nullable(String)</type></argument>
        <argument><name>format</name><type>String</type></argument>
        <return_type>AggregateFunction(groupBitmap, Int8)</return_type>
        <command>chroaring udf bitmapFromRoaringFormatInt8 --max-blob-size=4294967296 --lend-pages</command>
        <type>executable_pool</type>
        <format>RowBinaryWithNamesAndTypes</format>
        <send_chunk_header>1</send_chunk_header>
        <stderr_reaction>throw</stderr_reaction>
        <deterministic>1</deterministic>
        <pool_size>0</pool_size>
        <command_read_timeout>120000</command_read_timeout>
        <command_write_timeout>120000</command_write_timeout>
        <max_command_execution_time>120</max_command_execution_time>
    </function>
    <function>
        <name>bitmapToRoaring</name>
        <argument><name>bitmap</name><type>Dynamic</type></argument>
        <argument><name>format</name><type>String</type></argument>
        <return_type>String</return_type>
        <command>chroaring udf bitmapToRoaring --max-blob-size=4294967296 --lend-pages</command>
        <type>executable_pool</type>
        <format>RowBinaryWithNamesAndTypes</format>
        <send_chunk_header>1</send_chunk_header>
        <stderr_reaction>throw</stderr_reaction>
        <deterministic>1</deterministic>
        <pool_size>0</pool_size>
        <command_read_timeout>120000</command_read_timeout>
        <command_write_timeout>120000</command_write_timeout>
        <max_command_execution_time>120</max_command_execution_time>
    </function>
    <function>
        <name>roaringInspect</name>
        <argument><name>blob</name><type>Nullable(String)</type></argument>
        <return_type>Tuple(format String, cardinality UInt64, min UInt64, max UInt64, error String)</return_type>
        <command>chroaring udf roaringInspect --max-blob-size=4294967296 --lend-pages</command>
        <type>executable_pool</type>
        <format>RowBinaryWithNamesAndTypes</format>
        <send_chunk_header>1</send_chunk_header>
        <stderr_reaction>throw</stderr_reaction>
        <deterministic>1</deterministic>
        <pool_size>0</pool_size>
        <command_read_timeout>120000</command_read_timeout>
        <command_write_timeout>120000</command_write_timeout>
        <max_command_execution_time>120</max_command_execution_time>
    </function>
    <function>
        <name>roaringInspectFormat</name>
        <argument><name>blob</name><type>Nullable(String)</type></argument>
        <argument><name>format</name><type>String</type></argument>
        <return_type>Tuple(format String, cardinality UInt64, min UInt64, max UInt64, error String)</return_type>
        <command>chroaring udf roaringInspectFormat --max-blob-size=4294967296 --lend-pages</command>
        <type>executable_pool</type>
        <format>RowBinaryWithNamesAndTypes</format>
        <send_chunk_header>1</send_chunk_header>
        <stderr_reaction>throw</stderr_reaction>
        <deterministic>1</deterministic>
        <pool_size>0</pool_size>
        <command_read_timeout>120000</command_read_timeout>
        <command_write_timeout>120000</command_write_timeout>
        <max_command_execution_time>120</max_command_execution_time>
    </function>
    <function>
        <name>roaringDigest</name>
        <argument><name>blob</name><type>Nullable(String)</type></argument>
        <argument><name>format</name><type>String</type></argument>
        <argument><name>type</name><type>String</type></argument>
        <return_type>Tuple(cardinality UInt64, digest UInt64, error String)</return_type>
        <command>chroaring udf roaringDigest --max-blob-size=4294967296 --lend-pages</command>
        <type>executable_pool</type>
        <format>RowBinaryWithNamesAndTypes</format>
        <send_chunk_header>1</send_chunk_header>
        <stderr_reaction>throw</stderr_reaction>
        <deterministic>1</deterministic>
        <pool_size>0</pool_size>
        <command_read_timeout>120000</command_read_timeout>
        <command_write_timeout>120000</command_write_timeout>
        <max_command_execution_time>120</max_command_execution_time>
    </function>
    <function>
        <name>roaringFromSpark</name>
        <argument><name>bitmap</name><type>Dynamic</type></argument>
        <argument><name>bucket</name><type>Nullable(Int64)</type></argument>
        <return_type>String</return_type>
        <command>chroaring udf roaringFromSpark --max-blob-size=4294967296 --lend-pages</command>
        <type>executable_pool</type>
        <format>RowBinaryWithNamesAndTypes</format>
        <send_chunk_header>1</send_chunk_header>
        <stderr_reaction>throw</stderr_reaction>
        <deterministic>1</deterministic>
        <pool_size>0</pool_size>
        <command_read_timeout>120000</command_read_timeout>
        <command_write_timeout>120000</command_write_timeout>
        <max_command_execution_time>120</max_command_execution_time>
    </function>
    <function>
        <name>roaringSplit</name>
        <argument><name>blob</name><type>Nullable(String)</type></argument>
        <argument><name>bits</name><type>Nullable(Int64)</type></argument>
        <return_type>Array(Tuple(range UInt64, blob String))</return_type>
        <command>chroaring udf roaringSplit --max-blob-size=4294967296 --lend-pages</command>
        <type>executable_pool</type>
        <format>RowBinaryWithNamesAndTypes</format>
        <send_chunk_header>1</send_chunk_header>
        <stderr_reaction>throw</stderr_reaction>
        <deterministic>1</deterministic>
        <pool_size>0</pool_size>
        <command_read_timeout>120000</command_read_timeout>
        <command_write_timeout>120000</command_write_timeout>
        <max_command_execution_time>120</max_command_execution_time>
    </function>
    <function>
        <name>chroaringVersion</name>
        <argument><name>ignored</name><type>String</type></argument>
        <return_type>String</return_type>
        <command>chroaring udf chroaringVersion --max-blob-size=4294967296 --lend-pages</command>
        <type>executable_pool</type>
        <format>RowBinaryWithNamesAndTypes</format>
        <send_chunk_header>1</send_chunk_header>
        <stderr_reaction>throw</stderr_reaction>
        <deterministic>1</deterministic>
        <pool_size>0</pool_size>
        <command_read_timeout>120000</command_read_timeout>
        <command_write_timeout>120000</command_write_timeout>
        <max_command_execution_time>120</max_command_execution_time>
    </function>
</functions>
