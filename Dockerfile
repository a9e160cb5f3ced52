FROM debian:12-slim

# Debian's names of the desktop applications that your flows drive, such as "mousepad".
ARG PACKAGES=""
RUN --mount=type=bind,target=/source /source/deploy/install $PACKAGES

# Chromium's own sandbox needs user namespaces, which a container is not given by default.
ENV REFRAIN_HOME=/data/home REFRAIN_SANDBOX=0 LANG=C.UTF-8
USER refrain
WORKDIR /data
VOLUME /data
EXPOSE 8750
HEALTHCHECK --interval=30s --timeout=5s --start-period=20s CMD ["refrain-healthy"]
# A browser leaves orphans, which somebody has to reap.
ENTRYPOINT ["tini", "--"]
CMD ["refrain", "serve", "--host", "0.0.0.0"]
