# Two replicas, PostgreSQL and Caddy. Put GANGWAY_NAME (a DNS name), POSTGRES_PASSWORD and GANGWAY_HUB_KEY in .env
# beside this file; `openssl rand -hex 24` makes either secret.
name: gangway

x-replica: &replica
  build:
    context: ..
    dockerfile: deploy/Dockerfile
  command: ["--public-url", "https://${GANGWAY_NAME:?}"]
  environment:
    GANGWAY_DATABASE_URL: postgres://gangway:${POSTGRES_PASSWORD:?}@postgres/gangway
    GANGWAY_HUB_KEY: ${GANGWAY_HUB_KEY:?}
    GANGWAY_METRICS_TOKEN: ${GANGWAY_METRICS_TOKEN:-}
    GANGWAY_DRAIN_DELAY: "2"
  depends_on:
    postgres:
      condition: service_healthy
  init: true
  restart: unless-stopped
  stop_grace_period: 60s

services:
  hub1:
    <<: *replica
    volumes: ["hub1:/data"]
  hub2:
    <<: *replica
    volumes: ["hub2:/data"]

  postgres:
    image: postgres:15
    environment:
      POSTGRES_USER: gangway
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?}
    healthcheck:
      test: ["CMD", "pg_isready", "--host", "127.0.0.1", "--username", "gangway"]
      interval: 2s
      retries: 30
    restart: unless-stopped
    volumes: ["postgres:/var/lib/postgresql/data"]

  caddy:
    image: caddy:2
    environment:
      GANGWAY_NAME: ${GANGWAY_NAME:?}
      GANGWAY_REPLICAS: hub1:7470 hub2:7470
    ports: ["80:80", "443:443"]
    restart: unless-stopped
    volumes: ["./Caddyfile:/etc/caddy/Caddyfile:ro", "caddy:/data"]

volumes:
  hub1:
  hub2:
  postgres:
  caddy:
