services:
  tftriage:
    build: .
    environment:
      DATABASE_URL: postgres://tftriage:${POSTGRES_PASSWORD:?choose a password of letters and digits}@postgres/tftriage
      TFTRIAGE_PUBLIC_URL: ${TFTRIAGE_PUBLIC_URL:-http://localhost:8080}
    ports:
      - 127.0.0.1:8080:8080
    volumes:
      - data:/data
    depends_on:
      postgres:
        condition: service_healthy
    stop_grace_period: 30s
    restart: unless-stopped

  postgres:
    image: postgres:17
    environment:
      POSTGRES_USER: tftriage
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?choose a password of letters and digits}
    volumes:
      - postgres:/var/lib/postgresql/data
    healthcheck:
      test: pg_isready --host 127.0.0.1 --username tftriage
      interval: 2s
      retries: 30
    restart: unless-stopped

volumes:
  data:
  postgres:
