# One image, for a node or the scheduler. Its steps are tested outside a container, but it has
# never been built by Docker.
# Build it from the project's folder: docker build --file deploy/Dockerfile .
FROM python:3.11-slim-bookworm

RUN apt-get update \
    && apt-get install --yes --no-install-recommends chromium tzdata \
    && rm -rf /var/lib/apt/lists/*

# desdl-scrapy comes from the project's folder: its checkout, or a wheel that you put in deploy/.
RUN --mount=target=/source \
    package=$(ls /source/deploy/desdl_scrapy-*.whl 2>/dev/null || echo /source) \
    && pip install --no-cache-dir "${package}[cluster]"

COPY deploy/scrapyd.conf /etc/scrapyd/scrapyd.conf
RUN useradd --create-home desdl
USER desdl
WORKDIR /home/desdl

# A container is reached over its network, so the node does not start without a password.
ENV SCRAPYD_BIND_ADDRESS=0.0.0.0
EXPOSE 6800
CMD ["sh", "-c", ": ${SCRAPYD_USERNAME:?} ${SCRAPYD_PASSWORD:?} && exec scrapyd --pidfile="]
