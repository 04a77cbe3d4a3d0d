# A hub, with no harness. From the repository's root: docker build -f deploy/Dockerfile -t gangway .

FROM node:22-bookworm AS build
WORKDIR /source
COPY . .
RUN npm ci && npm run build && npm prune --omit=dev --ignore-scripts

FROM node:22-bookworm-slim
COPY --from=build /source/package.json /opt/gangway/
COPY --from=build /source/node_modules /opt/gangway/node_modules
COPY --from=build /source/dist /opt/gangway/dist
RUN chmod +x /opt/gangway/dist/gangway.cjs \
    && ln -s /opt/gangway/dist/gangway.cjs /usr/local/bin/gangway \
    && install -d -o node -g node -m 700 /data
USER node
# GANGWAY_SERVICE keeps the sign-in link out of the container's log.
ENV GANGWAY_HOME=/data GANGWAY_SERVICE=1 GANGWAY_MDNS=off
VOLUME /data
EXPOSE 7470
HEALTHCHECK --interval=10s --timeout=5s \
    CMD ["node", "-e", "fetch('http://127.0.0.1:7470/readyz').then((r) => process.exit(r.ok ? 0 : 1))"]
# Add --public-url https://NAME.
ENTRYPOINT ["gangway", "hub", "--host", "0.0.0.0", "--behind-proxy"]
