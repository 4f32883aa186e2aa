# One web node and any number of workers, which share their files and key through a volume.
#   echo "POSTGRES_PASSWORD=$(openssl rand -hex 16)" > deploy/.env
#   docker compose --file deploy/compose.yaml up --scale worker=2
# Further SCANWRIGHT_* settings go in deploy/.env too.
name: scanwright

x-scanwright: &scanwright
  build:
    context: ..
    dockerfile: deploy/Dockerfile
  env_file: .env
  environment:
    SCANWRIGHT_DATABASE_URL: postgres://scanwright:${POSTGRES_PASSWORD:?set it in deploy/.env}@postgres/scanwright
    SCANWRIGHT_REDIS_URL: redis://redis
  volumes:
    - home:/data
  depends_on:
    postgres:
      condition: service_healthy
    redis:
      condition: service_started
  init: true
  restart: unless-stopped
  stop_grace_period: 75s  # SCANWRIGHT_SHUTDOWN_GRACE, and time to hand the rest back

services:
  web:
    <<: *scanwright
    command: serve --host 0.0.0.0 --no-workers
    ports:
      - 127.0.0.1:8000:8000

  worker:
    <<: *scanwright
    command: worker --host 0.0.0.0 --port 8000

  postgres:
    image: postgres:15
    environment:
      POSTGRES_USER: scanwright
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?set it in deploy/.env}
    volumes:
      - postgres:/var/lib/postgresql/data
    healthcheck:
      test: pg_isready --host 127.0.0.1 --username scanwright
      interval: 5s
      retries: 12
    restart: unless-stopped

  redis:
    image: redis:7.2
    command: [redis-server, --save, ""]  # it holds nothing that must last
    restart: unless-stopped

volumes:
  home:
  postgres:
