# ENTROPICK_API_KEYS=KEY docker compose up --build --scale worker=3
name: entropick

x-entropick: &entropick
  build: .
  init: true
  restart: unless-stopped
  # Any other ENTROPICK_ setting, such as a limit, goes in this file. `required` needs Compose 2.24.
  env_file: [{path: .env, required: false}]
  # These override that file. A ${VARIABLE} comes from the shell, or else from that file too.
  environment:
    ENTROPICK_DATABASE_URL: postgresql://entropick@postgres:5432/entropick
    # Apart from the URL, so that it may hold any character.
    PGPASSWORD: ${POSTGRES_PASSWORD:-entropick}
    ENTROPICK_REDIS_URL: redis://redis:6379/0
    ENTROPICK_API_KEYS: ${ENTROPICK_API_KEYS:-}
    # In its container the API listens on every address, so it starts only with keys, or with this set to true.
    ENTROPICK_ALLOW_NO_KEY: ${ENTROPICK_ALLOW_NO_KEY:-}
    ENTROPICK_ALLOWED_HOSTS: ${ENTROPICK_ALLOWED_HOSTS:-}
    # The workers call this address from their containers, where 127.0.0.1 is the container itself.
    ENTROPICK_LLM_URL: ${ENTROPICK_LLM_URL:-}
    ENTROPICK_LLM_MODEL: ${ENTROPICK_LLM_MODEL:-}
    ENTROPICK_LLM_KEY: ${ENTROPICK_LLM_KEY:-}
    ENTROPICK_LLM_PRICES: ${ENTROPICK_LLM_PRICES:-}
    ENTROPICK_LLM_PARALLEL: ${ENTROPICK_LLM_PARALLEL:-}
    ENTROPICK_LLM_TIMEOUT_SECONDS: ${ENTROPICK_LLM_TIMEOUT_SECONDS:-}
  volumes:
    - cache:/data
  depends_on:
    postgres:
      condition: service_healthy
    redis:
      condition: service_healthy

services:
  api:
    <<: *entropick
    command: [entropick, serve, --host, 0.0.0.0, --port, "8000", --workers, "0"]
    ports:
      - ${ENTROPICK_BIND:-127.0.0.1}:${ENTROPICK_PORT:-8000}:8000
    healthcheck:
      test: [CMD, python, -c, "import urllib.request as u; u.urlopen('http://127.0.0.1:8000/healthz', timeout=3)"]
      interval: 10s
      timeout: 5s
      start_period: 30s

  worker:
    <<: *entropick
    command: [entropick, worker]
    healthcheck: &worker-health
      test: [CMD, entropick, worker, --check]
      interval: 60s
      timeout: 20s
      start_period: 60s

  quick-worker:
    <<: *entropick
    command: [entropick, worker, --quick]
    healthcheck: *worker-health

  redis:
    image: redis:8-alpine
    restart: unless-stopped
    # No volume: Redis holds only job ids, which the API queues again from the database.
    command: [redis-server, --save, "", --appendonly, "no"]
    healthcheck:
      test: [CMD, redis-cli, ping]
      interval: 5s
      timeout: 3s

  postgres:
    image: postgres:17-alpine
    restart: unless-stopped
    environment:
      POSTGRES_USER: entropick
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:-entropick}
      POSTGRES_DB: entropick
    volumes:
      - database:/var/lib/postgresql/data
    healthcheck:
      # Over TCP, because the server that sets the database up answers on its socket only.
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, entropick]
      interval: 5s
      timeout: 3s
      retries: 12

volumes:
  cache:
  database:
