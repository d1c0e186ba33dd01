FROM rust:1.95-bookworm AS build
WORKDIR /source
COPY Cargo.toml Cargo.lock build.rs ./
COPY .sqlx .sqlx
COPY benches benches
COPY crates crates
COPY examples examples
COPY migrations migrations
COPY src src
COPY static static
COPY templates templates
RUN cargo build --release --locked

FROM debian:bookworm-slim
# git fetches providers' repositories. The libraries are for the Postgres that is downloaded without DATABASE_URL.
RUN apt-get update \
    && apt-get install -y --no-install-recommends ca-certificates git libgssapi-krb5-2 liblz4-1 libreadline8 libssl3 libxml2 libzstd1 tzdata \
    && rm -rf /var/lib/apt/lists/* \
    && useradd --system --uid 10001 tftriage \
    && install -d -o tftriage /data
COPY --from=build /source/target/release/tftriage /usr/local/bin/
USER 10001
ENV TFTRIAGE_DATA_DIR=/data TFTRIAGE_LISTEN=0.0.0.0:8080
VOLUME /data
EXPOSE 8080
ENTRYPOINT ["tftriage"]
CMD ["serve"]
