# The configuration of compose.yaml's services. Edit the providers here, and keep every secret in .env.
database_url: ${DATABASE_URL}
redis_url: ${REDIS_URL}
data_dir: /var/lib/waybill
secret: ${WAYBILL_SECRET}

# Inside the containers. compose.yaml decides who can reach each port.
listen:
  api: 0.0.0.0:7425
  intake: 0.0.0.0:7426

keys:
  - { name: app, role: app, secrets: ["${WAYBILL_APP_KEY}"] }
  - { name: ops, role: admin, secrets: ["${WAYBILL_ADMIN_KEY}"] }

providers:
  - name: ses
    type: ses
    region: ${AWS_REGION}
    configuration_set: waybill
    webhook: { topic_arns: ["${SES_TOPIC_ARN}"] }
  - name: postmark
    type: postmark
    api_key: ${POSTMARK_TOKEN}
    webhook: { secrets: ["${POSTMARK_WEBHOOK_PASSWORD}"] }
