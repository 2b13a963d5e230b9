# One image for MLflow, Prefect, the worker and the Bento, so that all of them run the locked versions.
FROM python:3.14-slim AS build
RUN pip install --no-cache-dir "uv>=0.8"
WORKDIR /source
ENV UV_PROJECT_ENVIRONMENT=/opt/assignable
COPY pyproject.toml uv.lock README.md params.yaml dvc.yaml .dvcignore ./
COPY .dvc/config .dvc/
COPY src src
COPY flows flows
COPY serving serving
RUN uv sync --frozen --no-dev --no-editable --extra postgres --compile-bytecode

FROM python:3.14-slim
# The worker runs as the workspace's owner, whoever that is, so anyone may write to the home folder.
RUN apt-get update \
    && apt-get install --yes --no-install-recommends curl \
    && rm -rf /var/lib/apt/lists/* \
    && useradd --create-home --uid 1000 assignable \
    && chmod 1777 /home/assignable \
    && install --directory --owner assignable /artifacts
COPY --from=build /opt/assignable /opt/assignable
ENV PATH=/opt/assignable/bin:$PATH HOME=/home/assignable USER=assignable NUMBA_CACHE_DIR=/home/assignable/numba
# The servers start without Assignable's own code, which would set these.
ENV DO_NOT_TRACK=1 BENTOML_DO_NOT_TRACK=true MLFLOW_DISABLE_TELEMETRY=true MLFLOW_MODEL_CATALOG_URI="" \
    PREFECT_SERVER_ANALYTICS_ENABLED=false
USER 1000
WORKDIR /home/assignable
CMD ["assignable", "--help"]
