ARG BASE=python:3.11-slim-bookworm

FROM ${BASE} AS build
ENV PATH=/opt/dogbone/bin:$PATH PIP_NO_CACHE_DIR=1 NUMBA_CACHE_DIR=/opt/dogbone/compiled
WORKDIR /src
COPY requirements/runtime.txt .
RUN python3 -m venv /opt/dogbone && pip install --requirement runtime.txt
COPY pyproject.toml README.md ./
COPY app app
COPY models models
COPY training training
RUN pip install --no-deps .
# Compile once here. Outside /src, so that the installed package is the one imported.
WORKDIR /
RUN python -m app.precompile && chmod -R a+rX /opt/dogbone/compiled

FROM ${BASE}
RUN useradd --uid 10001 --no-create-home dogbone && install -d -o dogbone /models
COPY --from=build /opt/dogbone /opt/dogbone
COPY --chmod=755 deploy/entrypoint.sh /opt/dogbone/entrypoint.sh
ENV PATH=/opt/dogbone/bin:$PATH HOME=/tmp NUMBA_CACHE_DIR=/tmp/compiled DOGBONE_MODEL_DIR=/models
USER 10001
VOLUME /models
EXPOSE 8000
HEALTHCHECK --interval=15s --timeout=5s --start-period=120s \
    CMD ["python", "-c", "import http.client as h; c = h.HTTPConnection('127.0.0.1', 8000); c.request('GET', '/ready'); exit(c.getresponse().status != 200)"]
ENTRYPOINT ["/opt/dogbone/entrypoint.sh"]
CMD ["serve", "--host", "0.0.0.0"]
