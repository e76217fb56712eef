package model

import (
	"fmt"
	"strings"
)

// profile is a user of the server, with settings that must not change a result.
type profile struct {
	user        string
	settings    string // name=value, with spaces between
	constraints string // XML
	mayRefuse   bool   // it has a resource limit, or a setting that cannot be undone
}

var plainProfile = profile{user: "plain"}

// Every setting here exists in 24.8 and later.
var oddProfiles = []profile{
	{user: "limit", settings: "limit=1"},
	{user: "offset", settings: "offset=1"},
	{user: "empty_aggregates", settings: "empty_result_for_aggregation_by_empty_set=1"},
	{user: "null_aggregates", settings: "aggregate_functions_null_for_empty=1"},
	{user: "force_keys", settings: "force_primary_key=1 force_index_by_date=1"},
	{user: "extremes", settings: "extremes=1"},
	{user: "nullable_types", settings: "data_type_default_nullable=1 cast_keep_nullable=1"},
	{user: "query_cache", settings: "use_query_cache=1"},
	{user: "compatible", settings: "compatibility=23.8"},
	{user: "final", settings: "final=1"},
	{user: "joins", settings: "join_use_nulls=1 group_by_use_nulls=1 transform_null_in=1 join_default_strictness=ANY"},
	{user: "column_names", settings: "prefer_column_name_to_alias=1 asterisk_include_alias_columns=1"},
	{user: "time_zone", settings: "session_timezone=America/Lima"},
	{user: "deleted_rows", settings: "apply_deleted_mask=0"},
	{user: "filter", settings: "additional_result_filter=0"},
	{user: "lenient_text", settings: "input_format_allow_errors_num=100 input_format_csv_skip_first_lines=1 input_format_tsv_skip_first_lines=1"},
	{user: "other_text", settings: "format_csv_delimiter=; format_csv_null_representation=vip format_tsv_null_representation=vip"},
	{user: "no_inferred_nulls", settings: "schema_inference_make_columns_nullable=0 input_format_null_as_default=0"},
	{user: "saturate", settings: "date_time_overflow_behavior=saturate date_time_input_format=best_effort_us"},
	{user: "async", settings: "async_insert=1 wait_for_async_insert=0 alter_sync=0"},
	{user: "tiny_blocks", settings: "max_block_size=1 min_insert_block_size_rows=1 min_insert_block_size_bytes=1"},
	{user: "capped_threads", settings: "max_insert_threads=1", constraints: "<max_insert_threads><max>1</max></max_insert_threads>"},
	{user: "group_limit", settings: "max_rows_to_group_by=1 group_by_overflow_mode=any max_block_size=1", mayRefuse: true},
	{user: "read_limit", settings: "max_rows_to_read=3 read_overflow_mode=break", mayRefuse: true},
	{user: "result_limit", settings: "max_result_rows=1 result_overflow_mode=break", mayRefuse: true},
	{user: "set_limit", settings: "max_rows_in_set=1 set_overflow_mode=break max_rows_in_distinct=1 distinct_overflow_mode=break", mayRefuse: true},
	{user: "partition_limit", settings: "max_partitions_per_insert_block=1", mayRefuse: true},
	{user: "fixed_limit", settings: "limit=2", constraints: "<limit><readonly/></limit>", mayRefuse: true},
}

func drawProfile(d dice) profile {
	if d.percent(65) {
		return plainProfile
	}
	return pick(d, oddProfiles...)
}

func usersXML() string {
	var profiles, users strings.Builder
	for _, p := range append([]profile{{user: "default"}, plainProfile}, oddProfiles...) {
		fmt.Fprintf(&profiles, "<%s>", p.user)
		for setting := range strings.FieldsSeq(p.settings) {
			name, value, _ := strings.Cut(setting, "=")
			fmt.Fprintf(&profiles, "<%[1]s>%s</%[1]s>", name, value)
		}
		fmt.Fprintf(&profiles, "<constraints>%s</constraints></%s>\n", p.constraints, p.user)
		fmt.Fprintf(&users, "<%[1]s><password/><profile>%[1]s</profile><quota>default</quota></%[1]s>\n", p.user)
	}
	return fmt.Sprintf("<clickhouse><profiles>%s</profiles><users>%s</users><quotas><default/></quotas></clickhouse>", &profiles, &users)
}
