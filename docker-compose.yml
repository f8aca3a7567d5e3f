# The app alone by default. docs/group.md shows the profiles `postgres` and `dask`.

x-fluxmark: &fluxmark
  build: .
  user: "1000"
  init: true
  restart: unless-stopped

x-health: &health
  interval: 10s
  timeout: 10s
  retries: 6
  start_period: 30s

services:
  app:
    <<: *fluxmark
    command: [fluxmark, serve, --no-browser, --port, "8765"]
    ports: ["127.0.0.1:8765:8765"]
    volumes: ["workspace:/data"]
    environment:
      FLUXMARK_TOKEN: ${FLUXMARK_TOKEN:-}
      FLUXMARK_DATABASE_URL: ${FLUXMARK_DATABASE_URL:-}
      FLUXMARK_SCHEDULER: ${FLUXMARK_SCHEDULER:-}
      FLUXMARK_ALLOWED_HOSTS: ${FLUXMARK_ALLOWED_HOSTS:-}
      FLUXMARK_ROOT_PATH: ${FLUXMARK_ROOT_PATH:-}
      FLUXMARK_MDSPLUS_SERVER: ${FLUXMARK_MDSPLUS_SERVER:-}
      FLUXMARK_FAIR_MAST_URL: ${FLUXMARK_FAIR_MAST_URL:-}
      PGPASSWORD: ${POSTGRES_PASSWORD:-}
    networks: [default, inner]
    depends_on:
      postgres: { condition: service_healthy, required: false }
      scheduler: { condition: service_healthy, required: false }
    healthcheck:
      <<: *health
      test: [CMD, python, -c, "import urllib.request as web; web.urlopen('http://127.0.0.1:8765/healthz')"]

  postgres:
    profiles: [postgres]
    image: postgres:17
    user: postgres
    restart: unless-stopped
    volumes: ["database:/var/lib/postgresql/data"]
    environment:
      POSTGRES_USER: fluxmark
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:-} # the image refuses to start without one
    networks: [inner]
    healthcheck:
      <<: *health
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, fluxmark]

  scheduler:
    <<: *fluxmark
    profiles: [dask]
    command: [dask, scheduler, --port, "8786", --no-dashboard, --dashboard-address, "127.0.0.1:8787"]
    networks: [inner]
    healthcheck:
      <<: *health
      test: [CMD, python, -c, "import urllib.request as web; web.urlopen('http://127.0.0.1:8787/health')"]

  worker:
    <<: *fluxmark
    profiles: [dask]
    command: [dask, worker, "tcp://scheduler:8786", --no-dashboard, --dashboard-address, "127.0.0.1:8790"]
    networks: [inner]
    deploy: { replicas: 2 }
    depends_on:
      scheduler: { condition: service_healthy }
    healthcheck:
      <<: *health
      test: [CMD, python, -c, "import urllib.request as web; web.urlopen('http://127.0.0.1:8790/health')"]

networks:
  # Dask runs whatever code it is sent, so neither it nor the database is published.
  inner: { internal: true }

volumes:
  workspace:
  database:
