# PostgreSQL, Redis, and the send and intake services. Secrets come from .env: see docs/deployment.md.
name: waybill

x-waybill: &waybill
  build: .
  restart: unless-stopped
  env_file:
    - { path: .env, required: false }
  environment:
    DATABASE_URL: postgres://waybill:${POSTGRES_PASSWORD:?set it in .env}@postgres/waybill
    REDIS_URL: redis://:${REDIS_PASSWORD:?set it in .env}@redis
    WAYBILL_SECRET: ${WAYBILL_SECRET:?set it in .env}
    WAYBILL_APP_KEY: ${WAYBILL_APP_KEY:?set it in .env}
    WAYBILL_ADMIN_KEY: ${WAYBILL_ADMIN_KEY:?set it in .env}
  volumes:
    - ./deploy/waybill.yaml:/etc/waybill/waybill.yaml:ro
  depends_on:
    postgres: { condition: service_healthy }
    redis: { condition: service_healthy }
  read_only: true
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  # Long enough to finish the provider calls in flight, so that a restart leaves no mail in doubt.
  stop_grace_period: 2m

services:
  send:
    <<: *waybill
    command: [serve, send]
    # With smtp in deploy/waybill.yaml, add "127.0.0.1:7427:7427" and mount its certificate and key.
    ports: ["127.0.0.1:7425:7425"]
    healthcheck:
      test: [CMD, node, -e, "fetch('http://127.0.0.1:7425/readyz').then((answer) => process.exit(answer.ok ? 0 : 1))"]
      interval: 15s

  intake:
    <<: *waybill
    command: [serve, intake]
    ports: ["7426:7426"]
    healthcheck:
      test: [CMD, node, -e, "fetch('http://127.0.0.1:7426/readyz').then((answer) => process.exit(answer.ok ? 0 : 1))"]
      interval: 15s

  postgres:
    image: postgres:17
    restart: unless-stopped
    environment:
      POSTGRES_USER: waybill
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?set it in .env}
    volumes:
      - postgres:/var/lib/postgresql/data
    shm_size: 256mb
    healthcheck:
      # Over TCP: while it sets itself up, the image runs a temporary server on the socket alone.
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, waybill]
      interval: 5s
      retries: 12

  redis:
    image: redis:7
    restart: unless-stopped
    # Nothing is saved: PostgreSQL holds the truth, and the queue is rebuilt from it.
    command:
      [redis-server, --save, "", --maxmemory-policy, noeviction, --requirepass, "${REDIS_PASSWORD:?set it in .env}"]
    environment:
      REDISCLI_AUTH: ${REDIS_PASSWORD:?set it in .env}
    healthcheck:
      test: [CMD-SHELL, "redis-cli ping | grep -q PONG"]
      interval: 5s

volumes:
  postgres:
