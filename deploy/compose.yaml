# Three shards behind nginx: TENSORD_TOKEN=... docker compose up. See docs/shards.md.

x-shard: &shard
  build: ..
  restart: unless-stopped
  stop_grace_period: 15m
  environment:
    TENSORD_TOKEN: ${TENSORD_TOKEN:?the shards need one token that they share}
    # Each would otherwise take three quarters of the one machine's memory.
    TENSORD_MAX_MEMORY: ${TENSORD_MAX_MEMORY:-2G}

services:
  # nginx looks a name up only as it starts, so a shard must come back at the address that it had.
  shard1:
    <<: *shard
    volumes: ["shard1:/var/lib/tensord"]
    networks: {default: {ipv4_address: 10.74.70.11}}
  shard2:
    <<: *shard
    volumes: ["shard2:/var/lib/tensord"]
    networks: {default: {ipv4_address: 10.74.70.12}}
  shard3:
    <<: *shard
    volumes: ["shard3:/var/lib/tensord"]
    networks: {default: {ipv4_address: 10.74.70.13}}

  proxy:
    image: nginx:stable
    restart: unless-stopped
    depends_on: [shard1, shard2, shard3]
    ports: ["7470:7470"]
    command: [nginx, -c, /etc/tensord/nginx.conf, -g, "daemon off;"]
    volumes: [".:/etc/tensord:ro"]

networks:
  default:
    ipam:
      config: [{subnet: 10.74.70.0/24}]

volumes:
  shard1:
  shard2:
  shard3:
