package chsql

import (
	"testing"

	"github.com/stretchr/testify/require"
)

// Only path-style S3 runs in the end-to-end tests, so the other spellings are here.
func TestListedPathsBecomeLocations(t *testing.T) {
	for _, c := range []struct{ from, listed, want string }{
		{"s3('http://host:9000/b/t/*/*')", "b/t/d=1%3A/0", "http://host:9000/b/t/d=1%253A/0"},
		{"s3('https://b.s3.eu-west-1.amazonaws.com/b/*/*')", "b/b/d=1/0", "https://b.s3.eu-west-1.amazonaws.com/b/d=1/0"},
		{"s3('s3://b/*/*')", "b/d=1/0", "s3://b/d=1/0"},
		{"s3('s3://b/a%20t/d=*/*')", "b/a t/d=1/0", "s3://b/a%20t/d=1/0"},
		{"hdfs('hdfs://nn:8020/w/t/*/*')", "hdfs://nn:8020/w/t/d=a b/0", "hdfs://nn:8020/w/t/d=a b/0"},
		{"hdfs('hdfs://nn:8020/w/t/*/*')", "/w/t/d=1/0", "hdfs://nn:8020/w/t/d=1/0"},
		{"hdfs('hdfs://nn:8020/w/t/*/*')", "w/t/d=1/0", "hdfs://nn:8020/w/t/d=1/0"},
		{"file('t/*/*')", "/files/t/d={1,2}/0", "/files/t/d=?1,2?/0"},
	} {
		from, err := ParseEndpoint(c.from, new(Secrets))
		require.NoError(t, err)
		require.Equal(t, c.want, from.Files.LocationOf(c.listed))
	}
}

func TestSecretsAreMasked(t *testing.T) {
	for text, want := range map[string]string{
		"s3('https://h/b/*', 'id', 'k', 'token', 'Parquet', 'a String', 'gzip')": "s3('https://h/b/*', {secret1:String}, {secret2:String}, {secret3:String}, 'Parquet', 'a String', 'gzip')",
		"s3Cluster('c', 'https://h/b/*', NOSIGN, ORC)":                           "s3Cluster('c', 'https://h/b/*', 'NOSIGN', 'ORC')",
		`s3('https://h/b/*', id, "k")`:                                           "s3('https://h/b/*', {secret1:String}, {secret2:String})",
		"s3(lake, secret_access_key = 'k')":                                      "s3(lake, secret_access_key = {secret1:String})",
		"url('https://h/x?sig=1', CSV, headers('Authorization' = 'Bearer k'))":   "url({secret1:String}, 'CSV', headers({secret2:String} = {secret3:String}))",
		"view(SELECT f('x') FROM remote('h', d, t, 'ann', 'k') WHERE a = 'y')":   "view(SELECT f('x') FROM remote({secret1:String}, d, t, {secret2:String}, {secret3:String}) WHERE a = 'y')",
		"file('t/*', 'Parquet')":                                                 "file('t/*', 'Parquet')",
		"view(SELECT 1 -- a, it's\n,2)":                                          "view(SELECT 1 -- a, it's\n,2)",
	} {
		from, err := ParseEndpoint(text, new(Secrets))
		require.NoError(t, err)
		require.Equal(t, want, from.SQL())
	}
}

// FuzzEndpoint wants no panic on any --from, and no secret key in what is sent.
func FuzzEndpoint(f *testing.F) {
	f.Add("s3Cluster(c, 'http://a:b@h/b/*/{1,2}', 'k', Parquet, 'a String', headers('a'='b'))", `it's \`)
	f.Add("file('x')", "k")
	f.Fuzz(func(t *testing.T, text, key string) {
		if from, err := ParseEndpoint(text, new(Secrets)); err == nil && from.Files != nil {
			from.Files.Reading([]string{"b/" + key, "b/t/0"}, "Parquet", "")
		}
		from, err := ParseEndpoint("s3('http://h/b/*', 'id', "+Quote("hunter2 "+key)+", Parquet)", new(Secrets))
		require.NoError(t, err)
		require.NotContains(t, from.SQL()+from.Files.At("http://h/b/0", "ORC", "").String(), "hunter2")
	})
}
