# Three voters in three zones, an authority, the audit sink and Jaeger. See docs/deploy.md.
#
#   docker compose up --wait
#   docker compose run --rm cli status
name: quorate

x-quorate: &quorate
  build: { context: ., dockerfile: deploy/Dockerfile }
  init: true

x-service: &service
  <<: *quorate
  restart: unless-stopped
  depends_on:
    init: { condition: service_completed_successfully }
  # A blank node is live but not ready, and `bootstrap` has to reach it.
  healthcheck:
    test: [CMD, quorate, health, live]
    interval: 5s
    timeout: 5s
    start_period: 60s

x-environment: &environment
  QUORATE_CREDENTIALS: /credentials
  QUORATE_METRICS_LISTEN: 0.0.0.0:9464
  OTEL_EXPORTER_OTLP_ENDPOINT: http://jaeger:4318

x-node-environment: &node-environment
  <<: *environment
  QUORATE_LISTEN: 0.0.0.0:7401
  QUORATE_DATA_DIR: /data
  QUORATE_JOIN: http://authority:7400

# Without `nocopy`, several containers race to copy the image's directory into one new volume.
x-credentials: &credentials
  type: volume
  target: /credentials
  read_only: true
  volume: { nocopy: true }

x-client: &client
  <<: *quorate
  environment:
    QUORATE_URL: http://authority:7400
    QUORATE_TOKEN_FILE: /credentials/admin.token
  volumes: [{ <<: *credentials, source: admin-token }]

services:
  # The only container that sees the CA's key. It keeps what exists, so it can run on every start.
  init:
    <<: *quorate
    command: [init, /credentials]
    volumes:
      - admin-token:/credentials
      - ca-credentials:/credentials/ca
      - node-credentials:/credentials/node
      - authority-credentials:/credentials/authority
      - audit-credentials:/credentials/audit

  node-1:
    <<: *service
    command: [serve, node, --name, node-1, --advertise, "node-1:7401", --zone, zone-a]
    environment: *node-environment
    volumes: [{ <<: *credentials, source: node-credentials }, node-1-data:/data]

  node-2:
    <<: *service
    command: [serve, node, --name, node-2, --advertise, "node-2:7401", --zone, zone-b]
    environment: *node-environment
    volumes: [{ <<: *credentials, source: node-credentials }, node-2-data:/data]

  node-3:
    <<: *service
    command: [serve, node, --name, node-3, --advertise, "node-3:7401", --zone, zone-c]
    environment: *node-environment
    volumes: [{ <<: *credentials, source: node-credentials }, node-3-data:/data]

  # Joins as a learner, ready to replace a voter.
  node-4:
    <<: *service
    profiles: [spare]
    command: [serve, node, --name, node-4, --advertise, "node-4:7401", --zone, zone-d, --hold]
    environment: *node-environment
    volumes: [{ <<: *credentials, source: node-credentials }, node-4-data:/data]

  authority:
    <<: *service
    command: [serve, authority]
    environment:
      <<: *environment
      QUORATE_LISTEN: 0.0.0.0:7400
      # Tokens cross only this project's network and the host's loopback.
      QUORATE_INSECURE_PLAINTEXT: "true"
      QUORATE_NODES: &nodes node-1:7401,node-2:7401,node-3:7401
      QUORATE_AUDIT: audit:7402
      QUORATE_TRACE_URL: http://127.0.0.1:16686/trace/{traceId}
    volumes: [{ <<: *credentials, source: authority-credentials }]
    ports: ["127.0.0.1:7400:7400"]

  # Changes nothing if any of the nodes already belongs to a cluster. Fails if the sink knows of one that is lost.
  bootstrap:
    <<: *client
    command: [bootstrap, --target-voters, "3"]
    depends_on:
      audit: { condition: service_healthy }
      authority: { condition: service_healthy }
      jaeger: { condition: service_started }
      node-1: { condition: service_healthy }
      node-2: { condition: service_healthy }
      node-3: { condition: service_healthy }

  # Holds `up --wait` until the other two nodes have joined and been promoted. It stays up, because
  # `up --wait` accepts a job's exit only if a service waits for that job.
  formed:
    <<: *client
    entrypoint: [sleep]
    command: [infinity]
    healthcheck:
      test: [CMD-SHELL, 'test "$$(quorate status --json | grep -c ROLE_VOTER)" -ge 3']
      interval: 5s
      start_period: 60s
    depends_on:
      bootstrap: { condition: service_completed_successfully }

  audit:
    <<: *service
    command: [serve, audit]
    environment:
      <<: *environment
      QUORATE_LISTEN: 0.0.0.0:7402
      QUORATE_DATA_DIR: /data
      QUORATE_NODES: *nodes
    volumes: [{ <<: *credentials, source: audit-credentials }, audit-data:/data]

  cli:
    <<: *client
    profiles: [cli]
    command: [status]

  jaeger:
    image: jaegertracing/jaeger:2.10.0
    restart: unless-stopped
    environment:
      JAEGER_LISTEN_HOST: 0.0.0.0
    ports: ["127.0.0.1:16686:16686"]

  prometheus:
    image: prom/prometheus:v3.5.0
    profiles: [monitoring]
    restart: unless-stopped
    command:
      - --config.file=/etc/prometheus/prometheus.yml
      - --storage.tsdb.path=/prometheus
      - --web.listen-address=0.0.0.0:9090
    volumes:
      - ./deploy/prometheus.yml:/etc/prometheus/prometheus.yml:ro
      - ./deploy/alerts.yml:/etc/prometheus/alerts.yml:ro
      - prometheus-data:/prometheus
    ports: ["127.0.0.1:9090:9090"]

  grafana:
    image: grafana/grafana:12.1.0
    profiles: [monitoring]
    restart: unless-stopped
    environment:
      GF_AUTH_ANONYMOUS_ENABLED: "true"
      GF_AUTH_DISABLE_LOGIN_FORM: "true"
      GF_SECURITY_DISABLE_INITIAL_ADMIN_CREATION: "true"
      GF_DASHBOARDS_DEFAULT_HOME_DASHBOARD_PATH: /etc/grafana/dashboards/quorate.json
    volumes:
      - ./deploy/grafana/provisioning:/etc/grafana/provisioning:ro
      - ./deploy/grafana/dashboards:/etc/grafana/dashboards:ro
    ports: ["127.0.0.1:3000:3000"]

volumes:
  admin-token:
  ca-credentials:
  node-credentials:
  authority-credentials:
  audit-credentials:
  node-1-data:
  node-2-data:
  node-3-data:
  node-4-data:
  audit-data:
  prometheus-data:
