<!-- The Keeper of the profile "cluster" in docker-compose.yml. One is enough to try things; production needs three. -->
<clickhouse>
    <listen_host>0.0.0.0</listen_host>
    <logger>
        <console>1</console>
        <level>warning</level>
    </logger>
    <keeper_server>
        <server_id>1</server_id>
        <tcp_port>9181</tcp_port>
        <log_storage_path>/var/lib/clickhouse/coordination/log</log_storage_path>
        <snapshot_storage_path>/var/lib/clickhouse/coordination/snapshots</snapshot_storage_path>
        <raft_configuration>
            <server><id>1</id><hostname>keeper</hostname><port>9234</port></server>
        </raft_configuration>
    </keeper_server>
</clickhouse>
