# Set POSTGRES_PASSWORD in .env, then: docker compose up -d
# Any other setting goes into .env too. See docs/deployment.md.

x-checks: &checks
  interval: 15s
  timeout: 20s
  retries: 4
  start_period: 3m # the decoder compiles its kernels at the first start

x-container: &container
  build:
    context: .
    args:
      NEURAL: ${NEURAL:-} # cpu or gpu, for neural models
  restart: unless-stopped
  init: true
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  logging: &logging
    driver: local # which rotates its files
  volumes:
    - data:/data
    - kernels:/home/mtreview/.cache
    - backups:/backups
  depends_on:
    prepare:
      condition: service_completed_successfully

x-site: &site
  <<: *container
  env_file:
    - path: .env
      required: false
  environment:
    MTREVIEW_DATA: /data
    DATABASE_URL: ${DATABASE_URL:-postgres://mtreview@postgres:5432/mtreview}
    PGPASSWORD: ${POSTGRES_PASSWORD:?set it in .env}
    REDIS_URL: ${REDIS_URL:-redis://:${REDIS_PASSWORD:-}@redis:6379/0}
    MOSES_URL: ${MOSES_URL:-http://decoder:8080/RPC2}
    SITE_URL: ${SITE_URL:-}
    # A proxy on the host arrives from Docker's gateway. Nobody else can reach the port.
    MTREVIEW_PROXIES: ${MTREVIEW_PROXIES:-10.0.0.0/8,172.16.0.0/12,192.168.0.0/16}
    MTREVIEW_ALIVE_FILE: /dev/shm/alive # each container's own, and gone when it stops
    CELERY_SKIP_CHECKS: "1"

x-background: &background
  <<: *site
  healthcheck:
    <<: *checks
    test: [CMD, python, -m, mtreview.vitals, pulse]

services:
  # Runs alone and first, so the secret key and the tables exist before anything needs them.
  prepare:
    <<: *site
    command: mtreview prepare
    restart: "no"
    depends_on:
      postgres:
        condition: service_healthy
      redis:
        condition: service_healthy

  web:
    <<: *site
    command: >-
      gunicorn mtreview.wsgi --bind 0.0.0.0:8000 --preload
      --workers 4 --threads 4 --log-level warning --no-control-socket
    ports:
      - 127.0.0.1:8000:8000
    healthcheck:
      <<: *checks
      test: [CMD, python, -m, mtreview.vitals, web, "8000"]

  translation-worker:
    <<: *background
    command: >-
      celery --quiet --app mtreview.celery worker
      --without-gossip --without-mingle --without-heartbeat -Q translation -P threads -c 8

  services-worker:
    <<: *background
    command: >-
      celery --quiet --app mtreview.celery worker
      --without-gossip --without-mingle --without-heartbeat -Q services -P threads -c 16

  update-worker:
    <<: *background
    command: >-
      celery --quiet --app mtreview.celery worker
      --without-gossip --without-mingle --without-heartbeat -Q update -P solo

  training-worker:
    <<: *background
    command: >-
      celery --quiet --app mtreview.celery worker
      --without-gossip --without-mingle --without-heartbeat -Q training -P solo

  scheduler:
    <<: *background
    command: celery --quiet --app mtreview.celery beat

  # It gets none of the settings, as it only reads model folders.
  decoder:
    <<: *container
    command: mtreview moses --server --server-host 0.0.0.0 --server-port 8080 --models /data/models
    healthcheck:
      <<: *checks
      test: [CMD, python, -m, mtreview.vitals, decoder, "8080"]

  postgres:
    image: postgres:17
    restart: unless-stopped
    logging: *logging
    shm_size: 256mb # parallel queries outgrow Docker's 64 MB
    # The keepalives free the locks of a worker whose machine has vanished. A failed statement is
    # not logged, since it can hold a session's key or an invitation's.
    command: >-
      postgres -c max_connections=200
      -c tcp_keepalives_idle=30 -c tcp_keepalives_interval=10 -c tcp_keepalives_count=3
      -c log_min_error_statement=panic -c log_error_verbosity=terse
    environment:
      POSTGRES_USER: mtreview
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?set it in .env}
    volumes:
      - postgres:/var/lib/postgresql/data
    healthcheck:
      # By TCP, because the server that sets up a new database listens only on a socket.
      test: [CMD, pg_isready, -h, 127.0.0.1, -p, "5432", -U, mtreview]
      interval: 5s
      retries: 12
      start_period: 1m

  # It saves nothing: jobs are rows in the database, and lost messages are sent again.
  redis:
    image: redis:7
    restart: unless-stopped
    logging: *logging
    command: [redis-server, --save, "", --requirepass, "${REDIS_PASSWORD:-}"]
    environment:
      REDISCLI_AUTH: ${REDIS_PASSWORD:-}
    healthcheck:
      test: [CMD, redis-cli, -e, -p, "6379", ping]
      interval: 5s
      retries: 12

volumes:
  data:
  kernels:
  backups:
  postgres:
