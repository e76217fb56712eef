package hive

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/chroaring/chroaring/internal/chsql"
)

func TestFileType(t *testing.T) {
	for typ, want := range map[string]string{
		"UInt64":                           "Decimal(20, 0) DECIMAL(20,0)",
		"LowCardinality(Nullable(String))": "Nullable(String) STRING",
		"Enum8('Int8' = 1)":                "String STRING",
		"SimpleAggregateFunction(max, DateTime('Asia/Shanghai'))": "DateTime64(3, 'UTC') TIMESTAMP",
		"Map(UInt8, Array(Nullable(Date)))":                       "Map(Int16, Array(Nullable(Date32))) MAP<SMALLINT,ARRAY<DATE>>",
	} {
		written, ok := FileType(chsql.ParseType(typ))
		require.True(t, ok, typ)
		require.Equal(t, want, written.String()+" "+typeName(written))
	}
	for _, typ := range []string{"Decimal(39, 0)", "Array(Tuple(Int8))", "Map(Array(Int8), Int8)", "Array(AggregateFunction(groupBitmap, UInt8))", "Nullable(Nothing)"} {
		_, ok := FileType(chsql.ParseType(typ))
		require.False(t, ok, typ)
	}
}

func TestDDL(t *testing.T) {
	column := func(name, typ string) Column { return Column{Name: name, Type: chsql.ParseType(typ)} }
	tag, users := column("tag", "String"), Column{Name: "users", Type: chsql.ParseType("String"), IsBlob: true}
	for _, c := range []struct {
		table   Table
		folders []string
		want    string
	}{
		{
			Table{"t", ORC, []Column{tag, users}, nil}, nil,
			"CREATE EXTERNAL TABLE `t_orc` (`tag` BINARY, `users` BINARY)\nSTORED AS ORC LOCATION '/t';\n" +
				"CREATE VIEW `t` AS SELECT CAST(`tag` AS STRING) AS `tag`, `users` FROM `t_orc`;\n",
		},
		{
			Table{"t", ORC, []Column{tag, column("names", "Array(String)"), users}, nil}, nil,
			"CREATE EXTERNAL TABLE `t_orc` (`tag` STRING, `names` ARRAY<STRING>, `users` STRING)\nSTORED AS ORC LOCATION '/t';\n" +
				"CREATE VIEW `t` AS SELECT `tag`, `names`, CAST(`users` AS BINARY) AS `users` FROM `t_orc`;\n",
		},
		{
			Table{"t", Parquet, []Column{column("at", "DateTime64(3, 'UTC')")}, []Column{column("dt", "Date32")}}, []string{"dt=2027-01-01/"},
			"CREATE EXTERNAL TABLE `t_parquet` (`at` BIGINT COMMENT 'milliseconds since 1970-01-01 UTC')\nPARTITIONED BY (`dt` DATE)\nSTORED AS PARQUET LOCATION '/t';\n" +
				"MSCK REPAIR TABLE `t_parquet`;\n" +
				"CREATE VIEW `t` AS SELECT CAST(CAST(`at` AS DECIMAL(19,0)) * 0.001BD AS TIMESTAMP) AS `at`, `dt` FROM `t_parquet`;\n",
		},
		{
			Table{"标签", Parquet, []Column{column("a`b", "Int8")}, []Column{tag}}, []string{PartitionPath([]Folder{{"Tag", "';\n${x}"}})},
			"CREATE EXTERNAL TABLE `exported` (`a``b` TINYINT)\nPARTITIONED BY (`tag` STRING)\nSTORED AS PARQUET LOCATION '/t';\n" +
				"ALTER TABLE `exported` ADD IF NOT EXISTS PARTITION (`tag` = '\\'\\073\\012\\044{x}') LOCATION '/t/tag=%27\\073%0A\\044%7Bx}';\n",
		},
	} {
		require.Equal(t, c.want, c.table.DDL("/t", c.folders))
	}
}
