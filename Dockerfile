FROM node:24-slim AS build
WORKDIR /source
COPY . .
RUN npm pack --pack-destination /tmp

FROM node:24-slim
RUN --mount=from=build,source=/tmp,target=/packed \
    npm install --global /packed/waybill-*.tgz \
    && npm cache clean --force \
    && install --directory --owner node --group node /var/lib/waybill
ENV NODE_ENV=production WAYBILL_CONFIG=/etc/waybill/waybill.yaml
USER node
WORKDIR /var/lib/waybill
EXPOSE 7425 7426
ENTRYPOINT ["waybill"]
CMD ["serve"]
