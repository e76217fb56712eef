# docker compose up --wait        ClickHouse with chroaring, on loopback
# docker compose run --rm tests   the SQL tests against it
#
# docker compose up --wait shard1-a shard1-b shard2-a shard2-b
#                                 the profile "cluster": two shards of two replicas, and a Keeper
#
# The cluster has been checked with `docker-compose config`, but has never been run.
x-dsn: &dsn clickhouse://default:${CLICKHOUSE_PASSWORD:?set CLICKHOUSE_PASSWORD to letters and digits of your choice}@clickhouse:9000

x-server: &server
  build:
    context: .
    dockerfile: packaging/Dockerfile
    target: server
  healthcheck:
    test: [CMD, /opt/chroaring/chroaring, check]
    interval: 10s
    timeout: 10s
    retries: 12

x-node: &node
  <<: *server
  profiles: [cluster]
  volumes:
    - ./packaging/cluster/node.xml:/etc/clickhouse-server/config.d/cluster.xml:ro
  depends_on:
    keeper:
      condition: service_healthy

x-node-environment: &node-environment
  CLICKHOUSE_PASSWORD: ${CLICKHOUSE_PASSWORD}
  CHROARING_DSN: clickhouse://default:${CLICKHOUSE_PASSWORD}@127.0.0.1:9000

services:
  clickhouse:
    <<: *server
    environment:
      CLICKHOUSE_PASSWORD: ${CLICKHOUSE_PASSWORD}
      CHROARING_DSN: *dsn
    ports:
      - 127.0.0.1:8123:8123
      - 127.0.0.1:9000:9000

  tests:
    profiles: [tests]
    build:
      context: .
      dockerfile: packaging/Dockerfile
      target: tests
    environment:
      CHROARING_TEST_DSN: *dsn
    depends_on:
      clickhouse:
        condition: service_healthy

  # It has no password, so it has no port on the host.
  keeper:
    profiles: [cluster]
    image: clickhouse/clickhouse-keeper:25.8-alpine
    environment:
      KEEPER_CONFIG: /etc/clickhouse-keeper/keeper_config.xml
    volumes:
      - ./packaging/cluster/keeper.xml:/etc/clickhouse-keeper/keeper_config.xml:ro
    healthcheck:
      test: [CMD, nc, -z, 127.0.0.1, "9181"]
      interval: 5s
      timeout: 10s
      retries: 12

  shard1-a:
    <<: *node
    hostname: shard1-a
    environment:
      <<: *node-environment
      SHARD: "1"
      REPLICA: shard1-a
    ports:
      - 127.0.0.1:8124:8123
      - 127.0.0.1:9001:9000

  shard1-b:
    <<: *node
    hostname: shard1-b
    environment:
      <<: *node-environment
      SHARD: "1"
      REPLICA: shard1-b
    ports:
      - 127.0.0.1:8125:8123
      - 127.0.0.1:9002:9000

  shard2-a:
    <<: *node
    hostname: shard2-a
    environment:
      <<: *node-environment
      SHARD: "2"
      REPLICA: shard2-a
    ports:
      - 127.0.0.1:8126:8123
      - 127.0.0.1:9003:9000

  shard2-b:
    <<: *node
    hostname: shard2-b
    environment:
      <<: *node-environment
      SHARD: "2"
      REPLICA: shard2-b
    ports:
      - 127.0.0.1:8127:8123
      - 127.0.0.1:9004:9000
