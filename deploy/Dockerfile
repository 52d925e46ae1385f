# From the repository's root: docker build -f deploy/Dockerfile -t glassvec:0.1.0 .
FROM python:3.11.14-slim-bookworm AS python

FROM python AS build
COPY --from=ghcr.io/astral-sh/uv:0.14.0 /uv /usr/local/bin/uv
# faust-streaming has no wheels for Linux on Arm.
RUN apt-get update && apt-get install --yes --no-install-recommends gcc libc6-dev
WORKDIR /source
COPY . .
# A read-only container cannot keep bytecode, and would compile it at every start.
ENV UV_COMPILE_BYTECODE=1
RUN deploy/image/install.sh /opt/glassvec
RUN NUMBA_CACHE_DIR=/opt/glassvec/kernels /opt/glassvec/venv/bin/python -m deploy.image.compile_kernels

FROM python
RUN useradd --uid 10001 --no-create-home --home-dir /tmp glassvec
COPY --from=build /opt/glassvec /opt/glassvec
ENV PATH=/opt/glassvec/bin:$PATH \
    GLASSVEC_METRICS_HOST=0.0.0.0 \
    GLASSVEC_METRICS_PORT=9460 \
    GLASSVEC_API_HOST=0.0.0.0 \
    GLASSVEC_API_PORT=8300
USER 10001
WORKDIR /tmp
EXPOSE 8300 9460
ENTRYPOINT ["glassvec"]
CMD ["--help"]
