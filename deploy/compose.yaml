# PostgreSQL, two nodes and the scheduler. This file is checked against its schema, and its commands
# are tested outside containers. It has never been run by Docker.
#
# Copy desdl.env.example to .env and fill it in, name http://node1:6800/ and http://node2:6800/
# as [deploy:…] targets in scrapy.cfg, fill in timetable.toml, and then, in this folder:
#   docker compose up --detach --build
#   docker compose exec scheduler desdl deploy
name: desdl

x-desdl: &desdl
  build: { context: .., dockerfile: deploy/Dockerfile }
  env_file: .env
  environment:
    DESDL_DB: postgresql://desdl:${POSTGRES_PASSWORD:?}@database/desdl
  init: true
  restart: unless-stopped
  stop_grace_period: 180s
  depends_on:
    database: { condition: service_healthy }

services:
  database:
    image: postgres:17
    environment:
      POSTGRES_USER: desdl
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?}
    healthcheck:
      test: [CMD, pg_isready, --host=127.0.0.1, --username=desdl]
      interval: 5s
    restart: unless-stopped
    volumes: ["database:/var/lib/postgresql/data"]
  node1:
    <<: *desdl
    shm_size: 1gb
    volumes: ["node1:/home/desdl"]
  node2:
    <<: *desdl
    shm_size: 1gb
    volumes: ["node2:/home/desdl"]
  scheduler:
    <<: *desdl
    command: [desdl, schedule]
    working_dir: /project
    volumes: ["..:/project:ro"]

volumes:
  database:
  node1:
  node2:
