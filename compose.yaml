services:
  flowviz:
    build: .
    pull_policy: build  # or `up` would go on running the image of an older checkout
    init: true
    restart: unless-stopped
    ports:
      - "8050:8050"
    volumes:
      - data:/data
    # Each is passed on from your shell or from .env. They are listed in docs/server.md.
    environment:
      FLOWVIZ_PASSWORD: ${FLOWVIZ_PASSWORD:-}
      FLOWVIZ_PUBLIC_URL: ${FLOWVIZ_PUBLIC_URL:-}
      FLOWVIZ_QUOTA_GB: ${FLOWVIZ_QUOTA_GB:-}
      FLOWVIZ_EXPIRE_DAYS: ${FLOWVIZ_EXPIRE_DAYS:-}
      FLOWVIZ_WORKERS: ${FLOWVIZ_WORKERS:-}
      FLOWVIZ_CACHE_MB: ${FLOWVIZ_CACHE_MB:-}
    read_only: true
    tmpfs:
      - /tmp
    cap_drop:
      - ALL
    security_opt:
      - no-new-privileges:true

volumes:
  data:
