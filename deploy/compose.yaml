# One daemon on 127.0.0.1:8080: docker compose -f deploy/compose.yaml up --build
services:
  rasterd:
    image: rasterd
    build:
      context: ..
      dockerfile: deploy/Dockerfile
    ports:
      - 127.0.0.1:8080:8080
    environment:
      - RASTERD_TOKEN
      # In its container the daemon cannot tell that it is published on loopback only.
      - RASTERD_ALLOWED_HOSTS=${RASTERD_ALLOWED_HOSTS:-rasterd}
    volumes:
      - data:/var/lib/rasterd
    read_only: true
    cap_drop: [ALL]
    security_opt: ["no-new-privileges:true"]
    mem_limit: 2g
    # Longer than drain-seconds.
    stop_grace_period: 35s
    restart: unless-stopped

volumes:
  data:
