# One person's Tidebreak listens only on loopback, so a published port can't reach it. Share the host's network:
#
#   docker run -d --name tidebreak --network host -v tidebreak:/home/tidebreak tidebreak
#
# docs/install.md has the rest. A team's server is in packaging/team.
FROM --platform=$BUILDPLATFORM golang:1.26-bookworm AS build
WORKDIR /src
COPY go.mod go.sum ./
RUN go mod download
COPY . .
ARG TARGETARCH VERSION=dev
RUN CGO_ENABLED=0 GOARCH=$TARGETARCH go build -trimpath -ldflags="-s -w -X tidebreak/internal/node.version=$VERSION" -o /tidebreak ./cmd/tidebreak

FROM debian:bookworm-slim
# tini reaps what commands and MCP servers leave behind.
RUN apt-get update && apt-get install -y --no-install-recommends bubblewrap ca-certificates tini \
	&& rm -rf /var/lib/apt/lists/* \
	&& useradd --create-home --uid 1000 tidebreak
COPY --from=build /tidebreak /usr/local/bin/tidebreak
USER 1000:1000
WORKDIR /home/tidebreak
VOLUME /home/tidebreak
ENTRYPOINT ["tini", "--", "tidebreak"]
CMD ["serve"]
