package migrate

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/chroaring/chroaring/internal/chsql"
	"github.com/chroaring/chroaring/internal/migrate/exact"
)

// Each line is: a value | its type | the new type | what is stored, or REFUSED.
// A line that starts with ~ reads its text as a folder's value.
const conversions = `
-1 | Int8 | UInt8 | REFUSED
255 | UInt8 | Int8 | REFUSED
-1 | Int64 | UInt64 | REFUSED
127 | Int64 | Int8 | 127
9007199254740993 | Int64 | Float64 | REFUSED
16777216 | Int64 | Float32 | 16777216
1.75 | Float64 | Int32 | REFUSED
2 | Float64 | Int32 | 2
nan | Float64 | Int32 | REFUSED
nan | Float64 | Float32 | nan
inf | Float64 | Float32 | inf
1e300 | Float64 | Float32 | REFUSED
0.1 | Float64 | Float32 | REFUSED
0.29 | Float64 | Decimal(9, 2) | 0.29
0.295 | Float64 | Decimal(9, 2) | REFUSED
1e-30 | Float64 | Decimal(9, 2) | REFUSED
nan | Float64 | Decimal(9, 2) | REFUSED
'0.29' | Decimal(9, 2) | Float64 | 0.29
'1.25' | Decimal(9, 2) | Decimal(9, 1) | REFUSED
'1.20' | Decimal(9, 2) | Decimal(18, 1) | 1.2
'100.00' | Decimal(9, 2) | UInt8 | 100
'1.50' | Decimal(9, 2) | UInt8 | REFUSED
100000000 | Int64 | Decimal(9, 2) | REFUSED
'12345678901234567890.1' | Decimal(38, 1) | Float64 | REFUSED
2 | Int32 | Bool | REFUSED
1 | Int32 | Bool | true
true | Bool | Int8 | 1
true | Bool | String | true
'true' | String | Bool | true
'maybe' | String | Bool | REFUSED
'007' | String | Int32 | REFUSED
'007' | String | Float64 | REFUSED
'-7' | String | Int32 | -7
'' | String | Int32 | REFUSED
'' | String | Float64 | REFUSED
'7x' | String | Float64 | REFUSED
'18446744073709551617' | String | UInt64 | REFUSED
'1.50' | String | Float64 | 1.5
'1.0E10' | String | Float64 | 10000000000
'1e400' | String | Float64 | REFUSED
'1e-400' | String | Float64 | REFUSED
'9007199254740993' | String | Float64 | REFUSED
~'05' | String | UInt8 | 5
~'00' | String | UInt8 | 0
~'-05' | String | Int8 | -5
~'256' | String | UInt8 | REFUSED
~'' | String | Nullable(UInt8) | NULL
~'1.255' | String | Decimal(9, 2) | REFUSED
~'1e300' | String | Float32 | REFUSED
~'0.1' | String | Float32 | 0.1
'2027-01-31' | String | Date | 2027-01-31
'20270131' | String | Date32 | 2027-01-31
'2027-01-31 00:00:00' | String | Date | 2027-01-31
'2027-01-31 00:00:01' | String | Date | REFUSED
'2027-02-31' | String | Date | REFUSED
'9999-12-31' | String | Date32 | REFUSED
'1969-12-31' | String | Date | REFUSED
'2027-01' | String | Date | REFUSED
'2027010112' | String | DateTime('UTC') | REFUSED
'20270131' | String | DateTime('UTC') | 2027-01-31 00:00:00
'2027-01-31 08:00:00' | String | DateTime('Asia/Shanghai') | 2027-01-31 08:00:00
'2027-01-31 08:00:00.5' | String | DateTime('UTC') | REFUSED
'2027-01-31 08:00:00.0' | String | DateTime('UTC') | 2027-01-31 08:00:00
'1960-01-31 08:00:00' | String | DateTime('UTC') | REFUSED
'1960-01-31 08:00:00' | String | DateTime64(0, 'UTC') | 1960-01-31 08:00:00
'2027-01-31 08:00:00.1234' | String | DateTime64(3, 'UTC') | REFUSED
'2027-03-14 02:30:00' | String | DateTime('America/New_York') | REFUSED
20270131 | Int32 | Date | 2027-01-31
20819 | Int32 | Date | REFUSED
20270101 | Int64 | DateTime('UTC') | 2027-01-01 00:00:00
20270231 | Int64 | DateTime64(3, 'UTC') | REFUSED
1798761600 | Int64 | DateTime('UTC') | 2027-01-01 00:00:00
1798761600000 | Int64 | DateTime('UTC') | REFUSED
1798761600000 | Int64 | DateTime64(3, 'UTC') | REFUSED
-1 | Int64 | DateTime('UTC') | REFUSED
'2200-01-01' | Date32 | Date | REFUSED
'2027-01-01' | Date32 | Date | 2027-01-01
'2027-01-01' | Date | DateTime('Asia/Shanghai') | 2027-01-01 00:00:00
'2027-01-01 00:00:00' | DateTime64(9, 'Asia/Shanghai') | Date | 2027-01-01
'2027-01-01 00:00:01' | DateTime64(9, 'UTC') | Date | REFUSED
'2027-01-01 00:00:01' | DateTime64(9, 'UTC') | DateTime('Asia/Shanghai') | 2027-01-01 08:00:01
'2027-01-01 00:00:01.5' | DateTime64(9, 'UTC') | DateTime('UTC') | REFUSED
'2027-01-01 00:00:01.5' | DateTime64(9, 'UTC') | DateTime64(3, 'UTC') | 2027-01-01 00:00:01.500
'2027-01-01 00:00:01.123456789' | DateTime64(9, 'UTC') | DateTime64(9, 'UTC') | 2027-01-01 00:00:01.123456789
'1960-01-01 00:00:00' | DateTime64(6, 'UTC') | DateTime('UTC') | REFUSED
'1900-01-01 00:00:00' | DateTime64(6, 'UTC') | DateTime64(3, 'UTC') | 1900-01-01 00:00:00.000
'2280-01-01 00:00:00' | DateTime64(3, 'UTC') | DateTime64(9, 'UTC') | REFUSED
'1915-06-14 00:25:26.290448384' | DateTime64(9, 'UTC') | DateTime64(9, 'UTC') | REFUSED
'2027-01-01 00:00:01' | DateTime('UTC') | Int64 | 1798761601
'2027-01-01 00:00:01.5' | DateTime64(3, 'UTC') | Int64 | REFUSED
'a' | String | Enum8('a' = 1, 'b' = 2) | a
'c' | String | Enum8('a' = 1, 'b' = 2) | REFUSED
2 | Int64 | Enum8('a' = 1, 'b' = 2) | b
65538 | Int64 | Enum8('a' = 1, 'b' = 2) | REFUSED
'a' | Enum8('a' = 1) | Enum8('b' = 1, 'a' = 2) | a
'a' | Enum8('a' = 1) | String | a
NULL | Nullable(String) | Enum8('a' = 1, 'b' = 2) | a
'abc' | String | FixedString(2) | REFUSED
'ab' | String | FixedString(2) | ab
'a\0' | String | FixedString(3) | REFUSED
12 | Int32 | FixedString(2) | 12
'123E4567-e89b-12d3-a456-426614174000' | String | UUID | 123e4567-e89b-12d3-a456-426614174000
'123x4567-e89b-12d3-a456-426614174000' | String | UUID | REFUSED
'10.0.0.1' | String | IPv4 | 10.0.0.1
'10.0.0.256' | String | IPv4 | REFUSED
NULL | Nullable(Int64) | UInt8 | 0
NULL | Nullable(String) | Nullable(Date) | NULL
NULL | Nullable(String) | Array(UInt8) | []
NULL | Nullable(Nothing) | Nullable(Date) | NULL
'a' | Nullable(String) | LowCardinality(String) | a
'a' | LowCardinality(Nullable(String)) | String | a
5 | Nullable(Int32) | SimpleAggregateFunction(sum, UInt64) | 5
[1, NULL] | Array(Nullable(Int64)) | Array(UInt8) | [1,0]
[[1], [300]] | Array(Array(Int64)) | Array(Array(UInt8)) | REFUSED
['007'] | Array(String) | Array(Int32) | REFUSED
[1, 2] | Array(Int32) | String | [1,2]
'[1, 2]' | String | Array(UInt8) | [1,2]
'[300]' | String | Array(UInt8) | REFUSED
map('a', 300) | Map(String, Nullable(Int32)) | Map(String, UInt8) | REFUSED
map('a', 30) | Map(String, Nullable(Int32)) | Map(LowCardinality(String), UInt8) | {'a':30}
map(-1, 1) | Map(Int32, Int32) | Map(UInt8, Int32) | REFUSED
(1, 'x') | Tuple(a Nullable(Int64), b String) | Tuple(b String, a UInt8, c Nullable(UInt8)) | ('x',1,NULL)
(1, 'x') | Tuple(a Int64, b String) | Tuple(a UInt8) | REFUSED
[(300, 'x')] | Array(Tuple(a Int64, b String)) | Array(Tuple(UInt8, String)) | REFUSED
`

func TestConversions(t *testing.T) {
	s := start(t)
	for line := range strings.Lines(strings.TrimSpace(conversions)) {
		line, isFolder := strings.CutPrefix(strings.TrimSpace(line), "~")
		c := strings.Split(line, " | ")
		converted := exact.Rules{Field: isFolder, Loose: isFolder}.Convert("v", chsql.ParseType(c[1]), chsql.ParseType(c[2]))
		rows, err := s.Try(fmt.Sprintf("SELECT toUInt8(%s), CAST(ifNull(toString(%s AS stored), 'NULL'), 'String'), toTypeName(stored) FROM (SELECT materialize(%s) AS v) SETTINGS precise_float_parsing = 1, print_pretty_type_names = 0",
			chsql.And("1", converted.Holds), converted.Value, chsql.Cast(c[0], c[1])))
		if assert.NoError(t, err, line) {
			assert.Equal(t, []string{c[3], c[2]}, []string{map[string]string{"0": "REFUSED", "1": rows[0][1]}[rows[0][0]], rows[0][2]}, line)
		}
	}
}
