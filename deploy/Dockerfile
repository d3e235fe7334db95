# From the repository's root: docker build -f deploy/Dockerfile -t assay .
FROM python:3.11-slim AS build
COPY . /source
RUN python -m pip wheel --no-cache-dir --no-deps --wheel-dir /wheels /source
RUN python -m venv /opt/assay
RUN /opt/assay/bin/pip install --no-cache-dir --constraint /source/requirements-dev.txt /wheels/*.whl

FROM python:3.11-slim
RUN apt-get update && apt-get install --yes --no-install-recommends bubblewrap && rm -rf /var/lib/apt/lists/*
RUN useradd --uid 10001 --create-home assay
COPY --from=build /opt/assay /opt/assay
ENV PATH=/opt/assay/bin:$PATH
# A number, or Kubernetes cannot tell that it is not root.
USER 10001
WORKDIR /home/assay
ENTRYPOINT ["assay"]
CMD ["--help"]
