# docs/production.md has the steps. The settings come from a file .env beside this one.
name: topicmarket

x-portal: &portal
  build: {context: .., dockerfile: deploy/Dockerfile}
  restart: unless-stopped
  env_file: .env
  environment:
    DATABASE_URL: postgres://topicmarket:${POSTGRES_PASSWORD:?set it in .env}@postgres/topicmarket
    CELERY_BROKER_URL: redis://redis/0
    TOPICMARKET_URL: https://${PORTAL_HOST:?set it in .env}
  depends_on:
    prepare: {condition: service_completed_successfully}
    redis: {condition: service_started}

services:
  prepare:
    <<: *portal
    command: [prepare]
    restart: "no"
    depends_on:
      postgres: {condition: service_healthy}
  web:
    <<: *portal
    deploy: {replicas: 2}
    healthcheck:
      test: [CMD, python, -c, "import urllib.request; urllib.request.urlopen('http://localhost:8000/healthz')"]
  worker:
    <<: *portal
    command: [worker]
    deploy: {replicas: 2}
  beat:
    <<: *portal
    command: [beat]
  relay:
    <<: *portal
    command: [relay]
    deploy: {replicas: 2}

  proxy:
    image: caddy:2
    restart: unless-stopped
    command: [caddy, reverse-proxy, --from, "${PORTAL_HOST}", --to, "web:8000"]
    ports: ["80:80", "443:443"]
    volumes: ["certificates:/data"]
  postgres:
    image: postgres:17
    restart: unless-stopped
    command: [postgres, -c, max_connections=200]
    environment:
      POSTGRES_USER: topicmarket
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD}
    volumes: ["database:/var/lib/postgresql/data"]
    healthcheck:
      test: [CMD, pg_isready, -h, localhost, -U, topicmarket]
      interval: 2s
      retries: 30
  redis:
    image: redis:7
    restart: unless-stopped
    command: [redis-server, --save, ""]

volumes:
  certificates:
  database:
