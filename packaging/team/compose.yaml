# Three nodes behind Caddy, which gets the certificate. Put the variables below in .env, then: docker compose up -d --build
# docs/team.md has the rest.
name: tidebreak

services:
  proxy:
    image: caddy:2
    restart: unless-stopped
    ports: ["80:80", "443:443"]
    environment:
      DOMAIN: ${DOMAIN:?the server's name, such as tidebreak.example.com}
    volumes:
      - ./Caddyfile:/etc/caddy/Caddyfile:ro
      - certificates:/data
    networks:
      front:
        ipv4_address: 172.30.0.2

  node:
    build: ../..
    restart: unless-stopped
    command: [serve, --listen, "0.0.0.0:7460"]
    deploy:
      replicas: 3
    stop_grace_period: 35s
    depends_on:
      database:
        condition: service_healthy
    env_file: .env # The TIDEBREAK_OIDC_ variables, and any provider's key.
    environment:
      TIDEBREAK_DATABASE_URL: postgres://tidebreak:${DATABASE_PASSWORD:?make one with openssl rand -hex 16}@database/tidebreak?sslmode=disable
      TIDEBREAK_SECRET_KEY: ${TIDEBREAK_SECRET_KEY:?make one with openssl rand -base64 32}
      TIDEBREAK_PUBLIC_URL: https://${DOMAIN}
      TIDEBREAK_TRUSTED_PROXIES: 172.30.0.2
    volumes:
      - files:/home/tidebreak
    networks: [front, back]
    # Docker's profiles deny the sandbox its namespaces, and a team's server then refuses commands. To allow them:
    # security_opt: [seccomp=unconfined, apparmor=unconfined, systempaths=unconfined]

  database:
    image: postgres:17
    restart: unless-stopped
    environment:
      POSTGRES_USER: tidebreak
      POSTGRES_PASSWORD: ${DATABASE_PASSWORD}
    healthcheck:
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, tidebreak]
      interval: 2s
      retries: 30
    volumes:
      - database:/var/lib/postgresql/data
    networks: [back]

networks:
  front:
    ipam:
      config:
        - subnet: 172.30.0.0/24
          ip_range: 172.30.0.128/25 # No node can be given the proxy's address.
  back:
    internal: true

volumes:
  certificates:
  files:
  database:
