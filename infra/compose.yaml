# Shared servers for a team. Copy env.example to .env, then follow docs/operations.md.
# Ports are published on this machine's loopback only: MLflow and Prefect have no login here.

x-assignable: &assignable
  image: assignable:local
  pull_policy: never
  init: true
  restart: unless-stopped

x-database: &database
  postgres: {condition: service_healthy}

services:
  postgres:
    image: postgres:15-bookworm
    restart: unless-stopped
    environment:
      POSTGRES_USER: assignable
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?set it in infra/.env}
    volumes:
      - database:/var/lib/postgresql/data
      - ./databases.sql:/docker-entrypoint-initdb.d/databases.sql:ro
    healthcheck:
      # Over TCP, which the image opens only after it has run databases.sql.
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, assignable]
      interval: 5s
      retries: 30

  mlflow:
    <<: *assignable
    command: >-
      mlflow server --host 0.0.0.0 --port 5000 --workers 1 --artifacts-destination /artifacts
      --allowed-hosts mlflow:5000,localhost:5000,127.0.0.1:5000
    environment:
      MLFLOW_BACKEND_STORE_URI: postgresql+psycopg2://assignable:${POSTGRES_PASSWORD}@postgres:5432/mlflow
      MLFLOW_SERVER_ENABLE_JOB_EXECUTION: "false"
    volumes: [artifacts:/artifacts]
    ports: ["127.0.0.1:5000:5000"]
    depends_on: *database
    healthcheck:
      test: [CMD, curl, --fail, --silent, "http://127.0.0.1:5000/health"]
      interval: 5s
      retries: 30

  prefect:
    <<: *assignable
    command: prefect server start --host 0.0.0.0 --port 4200
    environment:
      PREFECT_API_DATABASE_CONNECTION_URL: postgresql+asyncpg://assignable:${POSTGRES_PASSWORD}@postgres:5432/prefect
      PREFECT_SERVER_CORS_ALLOWED_ORIGINS: http://127.0.0.1:4200,http://localhost:4200
      PREFECT_UI_API_URL: http://127.0.0.1:4200/api
      PREFECT_UI_STATIC_DIRECTORY: /home/assignable/ui
    ports: ["127.0.0.1:4200:4200"]
    depends_on: *database
    healthcheck:
      test: [CMD, curl, --fail, --silent, "http://127.0.0.1:4200/api/health"]
      interval: 5s
      retries: 30

  worker:
    <<: *assignable
    # Only one service builds the image: two builds of one tag collide.
    build:
      context: ..
      dockerfile: infra/Dockerfile
    command: prefect worker start --type process --pool assignable --limit 1
    user: ${WORKSPACE_OWNER:?set it in infra/.env}
    environment:
      MLFLOW_TRACKING_URI: http://mlflow:5000
      PREFECT_API_URL: http://prefect:4200/api
    volumes: ["${WORKSPACE:?set it in infra/.env}:/workspace"]
    depends_on:
      mlflow: {condition: service_healthy}
      prefect: {condition: service_healthy}

  bento:
    <<: *assignable
    command: bentoml serve ${WORKSPACE_NAME:?set it in infra/.env}:latest --host 0.0.0.0 --port 3000
    user: ${WORKSPACE_OWNER}
    environment:
      BENTOML_HOME: /workspace/.assignable/bentoml
      ASSIGNABLE_MODEL: /workspace  # follow the champion instead of the model inside the Bento
      ASSIGNABLE_TOKEN: ${ASSIGNABLE_TOKEN:?set it in infra/.env}
    volumes: ["${WORKSPACE}:/workspace"]
    ports: ["127.0.0.1:3000:3000"]
    healthcheck:
      test: [CMD, curl, --fail, --silent, "http://127.0.0.1:3000/readyz"]
      interval: 5s
      retries: 30

volumes:
  artifacts:
  database:
