# From the repository's root: docker build -f deploy/Dockerfile -t rasterd .
# BASE is any Debian 12 image.
ARG BASE=debian:bookworm-slim

FROM ${BASE} AS build
COPY deploy/packages /packages
RUN /packages/install.sh build
WORKDIR /source
COPY . .
RUN make -j"$(nproc)" install CFLAGS=-O2 LDFLAGS=-s DESTDIR=/out PREFIX=/usr

FROM ${BASE}
COPY deploy/packages/install.sh deploy/packages/run.txt /packages/
RUN /packages/install.sh run \
    && apt-get clean \
    && rm -rf /packages /var/lib/apt/lists/* \
    && install -d -o 10001 -g 0 -m 0770 /var/lib/rasterd
COPY --from=build /out/usr/bin/ /usr/bin/
COPY --from=build /out/usr/libexec/ /usr/libexec/

# The data folder is all that the daemon writes to, so the root may be read-only.
ENV RASTERD_LISTEN=0.0.0.0:8080 RASTERD_DATA_DIR=/var/lib/rasterd
USER 10001:10001
VOLUME /var/lib/rasterd
EXPOSE 8080
HEALTHCHECK --interval=10s --timeout=5s CMD ["rasterd", "health"]
ENTRYPOINT ["rasterd"]
CMD ["serve"]
