package config

import (
	"flag"
	"fmt"
	"os"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/chroaring/chroaring/udf"
)

var update = flag.Bool("update", false, "rewrite the XML from udf's table")

const opening = `<!--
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
`

const function = `    <function>
        <name>%[1]s</name>
%[2]s        <return_type>%[3]s</return_type>
        <command>chroaring udf %[1]s --max-blob-size=%[4]d --lend-pages</command>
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
`

func TestXMLMatchesTheTable(t *testing.T) {
	want := opening
	for _, f := range udf.Functions() {
		var arguments string
		for _, argument := range f.Arguments {
			arguments += fmt.Sprintf("        <argument><name>%s</name><type>%s</type></argument>\n", argument.Name, argument.Type)
		}
		want += fmt.Sprintf(function, f.Name, arguments, f.Returns, udf.DefaultMaxBlobSize)
	}
	want += "</functions>\n"
	if *update {
		require.NoError(t, os.WriteFile(FileName, []byte(want), 0o644))
		return
	}
	require.Equal(t, want, XML, "run go test ./clickhouse-config -update")
}
