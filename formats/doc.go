// Package formats detects, validates and converts serialized Roaring bitmaps.
//
// [Bitmap.Decode] checks every byte of a blob and keeps a view of it.
// [Bitmap.Append] and [Bitmap.Encode] put new framing round the same container
// bytes. No set is built, and a Bitmap that is reused does not allocate.
//
//	Format      Framing                                          Members
//	roaring32   cookie, directory, offsets, containers           32 bits
//	portable64  u64 count; u32 key and roaring32 for each        64 bits
//	legacy64    sign flag, u32 BE count; u32 BE key, roaring32   64 bits
//	art64       radix tree of keys, table of containers          64 bits
//	clickhouse  up to 32 values, or a length and one of above    8 to 64 bits
//	doris       type code, then values or roaring32 buckets      64 bits
//	croaring    tag, then values or a roaring32                  32 bits
//
// The first two are specified at https://github.com/RoaringBitmap/RoaringFormatSpec.
// The swapped formats are clickhouse and doris with BE bucket keys.
// Integers are little-endian unless marked BE.
package formats
