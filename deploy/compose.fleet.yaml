# Three daemons that share jobs and assets, behind a proxy on 127.0.0.1:8080:
#   docker compose -f deploy/compose.fleet.yaml up --build
x-confined: &confined
  read_only: true
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  restart: unless-stopped

services:
  proxy:
    <<: *confined
    image: haproxy:lts
    ports:
      - 127.0.0.1:8080:8080
    volumes:
      - ./haproxy.cfg:/usr/local/etc/haproxy/haproxy.cfg:ro
    networks: [front]
    depends_on: [rasterd]

  rasterd:
    <<: *confined
    image: rasterd
    build:
      context: ..
      dockerfile: deploy/Dockerfile
    deploy:
      replicas: 3
    environment:
      - RASTERD_REDIS=redis://redis
      - RASTERD_TOKEN
      # In its container the daemon cannot tell that it is published on loopback only.
      - RASTERD_ALLOWED_HOSTS=${RASTERD_ALLOWED_HOSTS:-rasterd,proxy}
    volumes:
      - data:/var/lib/rasterd
    networks: [front, back]
    mem_limit: 2g
    # Longer than drain-seconds.
    stop_grace_period: 35s
    depends_on: [redis]

  redis:
    <<: *confined
    image: redis:7
    user: redis
    # A job is on the disk before its 202.
    command: ["redis-server", "--appendonly", "yes", "--appendfsync", "always", "--save", ""]
    volumes:
      - redis:/data
    networks: [back]

networks:
  front:
  back:
    internal: true

volumes:
  data:
  redis:
