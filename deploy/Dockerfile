# The full image has the compiler that better-sqlite3 needs where its prebuilt binary cannot be fetched.
FROM node:24-bookworm AS build
WORKDIR /src
COPY . .
RUN npm pack
RUN npm install --global --prefix /opt/quorate --allow-scripts=better-sqlite3 ./quorate-*.tgz

FROM node:24-bookworm-slim
COPY --from=build /opt/quorate /opt/quorate
ENV PATH=/opt/quorate/bin:$PATH
# A new volume takes its owner from the directory that it is mounted on.
RUN install -d -o node -g node -m 700 /data /credentials /credentials/ca /credentials/node /credentials/authority /credentials/audit
USER node
ENTRYPOINT ["quorate"]
CMD ["--help"]
