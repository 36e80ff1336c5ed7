# BASE is Debian 12 or a later image with apt. To build the CUDA backend too, set CUDA to an image
# that has the toolkit in /usr/local/cuda. Only its compiler is used: the host brings the driver.
ARG BASE=docker.io/library/debian:12-slim
ARG CUDA

FROM ${CUDA:-$BASE} AS toolkit
RUN mkdir -p /usr/local/cuda

FROM $BASE AS build
WORKDIR /src
COPY bootstrap .
RUN ./bootstrap needs run && apt-get -qy --no-install-recommends install dpkg-dev
COPY --from=toolkit /usr/local/cuda/ /usr/local/cuda/
COPY . .
ARG CUDA
RUN autoreconf --install \
    && ./configure --quiet ${CUDA:+--with-cuda} CFLAGS=-O2 CXXFLAGS=-O2 \
    && make --silent -j "$(nproc)" tensord \
    && make --silent install-exec DESTDIR=/installed \
    && dpkg-shlibdeps -O --ignore-missing-info -l.libs .libs/tensord .libs/*.so >depends

FROM $BASE
COPY --from=build /src/depends /tmp/
RUN apt-get -q update \
    && apt-get -qy --no-install-recommends satisfy curl "$(cut -d= -f2- /tmp/depends)" \
    && rm -r /tmp/depends /var/lib/apt/lists/* \
    && useradd --uid 7470 --user-group --home-dir /var/lib/tensord tensord \
    && install -d -m 700 -o tensord -g tensord /var/lib/tensord
COPY --from=build /installed/usr/local/ /usr/local/
RUN ldconfig

USER 7470:7470
ENV TENSORD_LISTEN=0.0.0.0:7470 TENSORD_STATE_DIR=/var/lib/tensord
VOLUME /var/lib/tensord
EXPOSE 7470
# The start reads every array. A certificate is for the name that clients use, not for localhost.
HEALTHCHECK --interval=10s --timeout=5s --start-period=15m \
    CMD curl -fsS --insecure --noproxy '*' \
        "http${TENSORD_TLS_CERT:+s}://localhost:${TENSORD_LISTEN##*:}/healthz"
ENTRYPOINT ["tensord"]
