<!-- A server of the profile "cluster" in docker-compose.yml, which sets the variables. -->
<clickhouse>
    <remote_servers replace="replace">
        <sharded>
            <shard>
                <internal_replication>true</internal_replication>
                <replica><host>shard1-a</host><port>9000</port><password from_env="CLICKHOUSE_PASSWORD"/></replica>
                <replica><host>shard1-b</host><port>9000</port><password from_env="CLICKHOUSE_PASSWORD"/></replica>
            </shard>
            <shard>
                <internal_replication>true</internal_replication>
                <replica><host>shard2-a</host><port>9000</port><password from_env="CLICKHOUSE_PASSWORD"/></replica>
                <replica><host>shard2-b</host><port>9000</port><password from_env="CLICKHOUSE_PASSWORD"/></replica>
            </shard>
        </sharded>
    </remote_servers>
    <macros>
        <cluster>sharded</cluster>
        <shard from_env="SHARD"/>
        <replica from_env="REPLICA"/>
    </macros>
    <zookeeper>
        <node><host>keeper</host><port>9181</port></node>
    </zookeeper>
    <distributed_ddl>
        <path>/clickhouse/task_queue/ddl</path>
    </distributed_ddl>
    <interserver_http_host from_env="REPLICA"/>
    <interserver_http_credentials>
        <user>replica</user>
        <password from_env="CLICKHOUSE_PASSWORD"/>
    </interserver_http_credentials>
</clickhouse>
