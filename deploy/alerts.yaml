# Example Prometheus alert rules. docs/monitoring.md describes the metrics, and docs/runbook.md what to do.
# Every sender reports the same shared state, so `without (instance)` makes one alert of them.
groups:
  - name: waybill
    rules:
      - alert: WaybillStoreAway
        expr: waybill_store_up == 0
        for: 1m
        labels: { severity: critical }
        annotations:
          summary: Waybill cannot reach PostgreSQL, so it refuses mail and webhooks.

      - alert: WaybillOnStandby
        expr: |
          max without (instance) (waybill_provider_taking_traffic{rank="1"}) == 0
            unless ignoring (provider, rank) max without (instance) (waybill_paused) == 1
        for: 5m
        labels: { severity: warning }
        annotations:
          summary: "{{ $labels.provider }}, the preferred provider, takes no mail. `waybill status` says why."

      - alert: WaybillMailWaiting
        expr: max without (instance) (waybill_oldest_due_age_seconds) > 300
        for: 2m
        labels: { severity: critical }
        annotations:
          summary: "The oldest queued mail has been due for {{ $value | humanizeDuration }}."

      # Such mail is due only for a moment between passes, so the rule above does not see it.
      - alert: WaybillMailBackingOff
        expr: max without (instance) (max_over_time(waybill_backlog_messages{state="backing_off"}[2m])) > 0
        for: 15m
        labels: { severity: warning }
        annotations:
          summary: "{{ $value }} messages were turned away by every usable provider."

      - alert: WaybillMailInDoubt
        expr: max without (instance) (waybill_backlog_messages{state=~"in_doubt|held"}) > 0
        for: 10m
        labels: { severity: warning }
        annotations:
          summary: "{{ $value }} messages may or may not have gone out ({{ $labels.state }})."

      # The offset gives mail that has only just gone out the time to be reported on.
      - alert: WaybillWebhookSilence
        expr: |
          time() - max without (instance) (waybill_webhook_last_received_timestamp_seconds) > 1800
            and sum without (instance, outcome) (increase(waybill_attempts_total{outcome="accepted"}[20m] offset 5m)) > 0
        for: 5m
        labels: { severity: warning }
        annotations:
          summary: "{{ $labels.provider }} accepts mail, but no webhook has come from it for 30 minutes."

      - alert: WaybillWebhooksRefused
        expr: max without (instance) (increase(waybill_webhooks_refused_total[15m])) > 5
        labels: { severity: warning }
        annotations:
          summary: "Webhooks for {{ $labels.provider }} fail verification. If they are real, its secret is wrong."
