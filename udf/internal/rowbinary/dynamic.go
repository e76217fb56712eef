package rowbinary

import "fmt"

// The binary codes of types, from ClickHouse's DataTypesBinaryEncoding.h.
const (
	fixedStringCode     = 0x16
	arrayCode           = 0x1e
	nullableCode        = 0x23
	aggregateCode       = 0x25
	lowCardinalityCode  = 0x26
	simpleAggregateCode = 0x2e
)

// maxTypeDepth is our choice. No bitmap's type is nested deeper.
const maxTypeDepth = 5

var wrapperTypeCodes = map[byte]string{arrayCode: "Array", nullableCode: "Nullable", lowCardinalityCode: "LowCardinality"}

var plainTypeCodes = map[byte]string{
	0x00: "Nothing", 0x01: "UInt8", 0x02: "UInt16", 0x03: "UInt32", 0x04: "UInt64",
	0x07: "Int8", 0x08: "Int16", 0x09: "Int32", 0x0a: "Int64",
	0x0d: "Float32", 0x0e: "Float64", 0x15: "String", 0x2d: "Bool",
}

// readTypeName reads the type that precedes a Dynamic value. For one that is
// no bitmap it reads only enough to refuse it.
func (in *Reader) readTypeName(depth int) (string, error) {
	code, err := in.readByte()
	switch {
	case err != nil:
		return "", err
	case wrapperTypeCodes[code] != "" && depth < maxTypeDepth:
		inner, err := in.readTypeName(depth + 1)
		return wrapperTypeCodes[code] + "(" + inner + ")", err
	case code == aggregateCode && depth < maxTypeDepth:
		return in.readAggregateName(depth)
	case code == simpleAggregateCode && depth < maxTypeDepth:
		function, err := in.readFunction(depth)
		return "SimpleAggregateFunction(" + function + ")", err
	case code == fixedStringCode:
		size, err := in.readUvarint()
		return fmt.Sprintf("FixedString(%d)", size), err
	case plainTypeCodes[code] != "":
		return plainTypeCodes[code], nil
	default:
		return fmt.Sprintf("with binary code 0x%02X", code), nil
	}
}

func (in *Reader) readAggregateName(depth int) (string, error) {
	version, err := in.readUvarint()
	if err != nil {
		return "", err
	}
	function, err := in.readFunction(depth)
	if version != 0 {
		function = fmt.Sprintf("%d, %s", version, function)
	}
	return "AggregateFunction(" + function + ")", err
}

// readFunction reads an aggregate function's name and the types of its arguments.
func (in *Reader) readFunction(depth int) (string, error) {
	name, err := in.readText()
	if err == nil {
		err = in.need(2)
	}
	if err != nil {
		return "", err
	}
	parameters, arguments := in.unread()[0], in.unread()[1]
	in.at += 2
	if parameters != 0 || arguments > 2 {
		return name + "(...)", nil
	}
	for range arguments {
		argument, err := in.readTypeName(depth + 1)
		if err != nil {
			return "", err
		}
		name += ", " + argument
	}
	return name, nil
}
