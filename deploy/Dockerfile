# From the repository's root: docker build -f deploy/Dockerfile -t foundry .
# docs/reference/installing.md says how to run it.

FROM node:22-trixie-slim AS node

FROM golang:1.26-trixie AS build
COPY --from=node /usr/local /usr/local
WORKDIR /src
COPY go.mod go.sum ./
RUN go mod download
COPY . .
ARG VERSION=dev
RUN GOFLAGS=-trimpath make install VERSION="$VERSION" PREFIX=/out

FROM debian:trixie-slim
# A local sandbox has this image's /usr, so add your toolchains in an image of your own.
# PostgreSQL runs only without FOUNDRY_DATABASE_URL, and its data needs this major version.
RUN mkdir -p /etc/postgresql-common/createcluster.d \
 && echo 'create_main_cluster = false' >/etc/postgresql-common/createcluster.d/foundry.conf \
 && apt-get update --error-on=any \
 && DEBIAN_FRONTEND=noninteractive apt-get install --yes --no-install-recommends \
      bubblewrap ca-certificates curl git git-lfs postgresql-17 tini \
 && rm -rf /var/lib/apt/lists/* /etc/ssl/private/ssl-cert-snakeoil.key \
 && groupadd --gid 7741 foundry \
 && useradd --uid 7741 --gid 7741 --home-dir /var/lib/foundry --no-create-home --shell /usr/sbin/nologin foundry \
 && install -d -m 0700 -o foundry -g foundry /var/lib/foundry
COPY --from=build /out/bin/ /usr/local/bin/
COPY LICENSE /usr/local/share/doc/foundry/
ENV FOUNDRY_HOME=/var/lib/foundry FOUNDRY_LISTEN=0.0.0.0:7741
USER 7741:7741
VOLUME /var/lib/foundry
EXPOSE 7741
HEALTHCHECK --interval=10s --start-period=2m CMD ["curl", "--fail", "--silent", "--noproxy", "*", "http://127.0.0.1:7741/readyz"]
# The first process must reap what sandboxes leave behind.
ENTRYPOINT ["tini", "--", "foundry"]
CMD ["serve"]
