# The backbone on one machine. See docs/operating.md.
#
# The containers' users must be able to read config/ and nats/. In a model's base_url, localhost is the container.
# After editing keys.env, run `docker compose up -d` with the same --scale. An edit of config/assay.toml needs no restart.
#
# To let a team read its events on NATS, name every such team:
#   assay nats-users --team magnets > nats/users.conf
#   echo "NATS_PASSWORD_TEAM_MAGNETS=p$(openssl rand -hex 24)" >> readers.env
#   docker compose up -d --force-recreate --wait nats
#   docker compose exec scorer assay nats-consumers --team magnets
name: assay

x-confined: &confined
  restart: unless-stopped
  read_only: true
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  logging:
    driver: local

x-service: &service
  <<: *confined
  build:
    context: ..
    dockerfile: deploy/Dockerfile
  init: true
  tmpfs: [/tmp]
  # A service gives work in hand 25 seconds.
  stop_grace_period: 40s
  healthcheck:
    test:
      - CMD
      - python
      - -c
      # Not urllib, which would go through a proxy that is meant for the models.
      - >-
        import http.client, sys; c = http.client.HTTPConnection('127.0.0.1:9470');
        c.request('GET', '/readyz'); sys.exit(c.getresponse().status != 200)
    interval: 10s
    timeout: 5s
    start_period: 60s
  depends_on:
    nats: { condition: service_healthy }
    postgres: { condition: service_healthy }

x-settings:
  - &metrics
    ASSAY_METRICS_LISTEN: 0.0.0.0:9470
  - &nats
    ASSAY_NATS_URL: nats://assay:${NATS_PASSWORD_SERVICES:?run make-secrets.sh}@nats:4222
  - &database
    ASSAY_DATABASE_URL: postgresql://assay:${POSTGRES_PASSWORD:?run make-secrets.sh}@postgres:5432/assay

services:
  analytics:
    <<: *service
    command: [serve, analytics]
    environment:
      <<: [*metrics, *database]
      ASSAY_GRPC_LISTEN: 0.0.0.0:50051
      ASSAY_HTTP_LISTEN: 0.0.0.0:8470
      ASSAY_AUTH: tokens
      ASSAY_CONFIG: /etc/assay/assay.toml
    ports: ["127.0.0.1:50051:50051", "127.0.0.1:8470:8470"]
    volumes:
      # The folder, since a mounted file would not follow an editor's rename.
      - ./config:/etc/assay:ro
      # Archives pass through it, and may not fit in memory.
      - /tmp
    tmpfs: []

  generator:
    <<: *service
    command: [serve, generator]
    env_file: [keys.env]
    environment:
      <<: [*metrics, *nats, *database]

  judge:
    <<: *service
    command: [serve, judge]
    env_file: [keys.env]
    environment:
      <<: [*metrics, *nats]

  scorer:
    <<: *service
    command: [serve, scorer]
    environment:
      <<: [*metrics, *nats, *database]

  nats:
    <<: *confined
    image: nats:2.15-alpine
    command: [nats-server, --config, /etc/nats/server.conf]
    env_file: [readers.env]
    environment:
      NATS_PASSWORD_SERVICES: ${NATS_PASSWORD_SERVICES:?run make-secrets.sh}
    ports: ["127.0.0.1:4222:4222"]
    volumes: ["./nats:/etc/nats:ro", "nats:/data"]
    healthcheck:
      test: [CMD, wget, -q, -O, /dev/null, "http://127.0.0.1:8222/healthz"]
      interval: 5s
      timeout: 5s
      start_period: 60s

  postgres:
    <<: *confined
    image: postgres:17
    user: postgres
    # Answers arrive in random order, so a large run writes all over its indexes, and again after each checkpoint.
    command: [postgres, -c, max_connections=500, -c, shared_buffers=1GB, -c, max_wal_size=8GB]
    environment:
      POSTGRES_USER: assay
      POSTGRES_DB: assay
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?run make-secrets.sh}
    volumes: ["postgres:/var/lib/postgresql/data"]
    tmpfs: [/tmp, "/var/run/postgresql:mode=1777"]
    shm_size: 256mb
    stop_grace_period: 60s
    healthcheck:
      # Over TCP, since the image's first start answers on the socket before the database exists.
      test: [CMD, pg_isready, -d, "postgresql://assay@127.0.0.1:5432/assay"]
      interval: 5s
      timeout: 5s
      start_period: 60s

volumes:
  nats:
  postgres:
